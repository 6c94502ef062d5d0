//! Public clouds, told by firmware, and hosted platforms, told by the variables they set at run
//! time.

use super::remote::{AWS_CLOUD_SHELL, AZURE_CLOUD_SHELL, ORACLE_CLOUD_SHELL};
use super::terms::*;
use crate::rule::Kind::{AgentSandbox, Platform};
use crate::rule::Row;
use crate::rule::Rule::{self, *};

/// Any of a platform's markers, unless they are only being imitated.
macro_rules! hosted {
    ($test:expr) => {
        All(&[$test, NOT_EMULATED])
    };
    ($($test:expr),+) => {
        hosted!(Any(&[$($test),+]))
    };
}

/// Likewise, where the markers say that an application's code is being run, with no person there.
macro_rules! platform {
    ($($test:expr),+) => {
        Of(Platform, &hosted!($($test),+))
    };
}

macro_rules! kernel_argument {
    ($word:literal) => {
        Named(
            concat!("the kernel argument \"", $word, "\""),
            &File(
                "/proc/cmdline",
                &[$word, concat!($word, " *"), concat!("* ", $word), concat!("* ", $word, " *")],
            ),
        )
    };
}

const OTHER_CLOUD_SHELLS: &[&str] =
    &["cloud:alibaba", "cloud:aws", "cloud:azure", "cloud:ibm", "cloud:oracle", "cloud:tencent"];

const NOT_EMULATED: Rule = All(&[NO_DESKTOP, Not(&EMULATOR)]);

#[rustfmt::skip]
const EMULATOR: Rule = Any(&[
    // https://github.com/aws/aws-sam-cli/blob/HEAD/samcli/local/lambdafn/env_vars.py
    Flag("AWS_SAM_LOCAL"),
    // https://github.com/dherault/serverless-offline/blob/HEAD/src/lambda/LambdaFunction.js
    Flag("IS_OFFLINE"),
    // https://github.com/localstack/localstack/blob/HEAD/localstack-core/localstack/services/lambda_/invocation/execution_environment.py
    Set("LOCALSTACK_HOSTNAME"),
    // https://github.com/firebase/firebase-tools/blob/HEAD/src/emulator/functionsEmulator.ts
    Flag("FUNCTIONS_EMULATOR"),
    // https://github.com/golang/appengine/blob/HEAD/v2/internal/identity.go
    Env("GAE_ENV", &["localdev"]),
    // https://github.com/Azure/azure-functions-core-tools/blob/HEAD/docs/host-configuration.md
    Set("FUNCTIONS_CORETOOLS_ENVIRONMENT"),
    // https://github.com/vercel/vercel/blob/HEAD/packages/cli/src/util/dev/server.ts
    Env("VERCEL_ENV", &["development"]),
    Env("VERCEL_REGION", &["dev1"]),
    // https://github.com/netlify/cli/blob/HEAD/src/commands/dev/dev.ts
    Flag("NETLIFY_DEV"),
]);

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    // Firmware. Unless a row says otherwise: https://github.com/canonical/cloud-init/blob/HEAD/tools/ds-identify
    // Whole strings only, since the same firms also build laptops and appliances.
    ("alibaba", Firmware(PRODUCT_NAME, &["Alibaba Cloud ECS"])),
    ("aws", File(XEN_UUID, &["ec2*"])),
    // https://github.com/systemd/systemd/blob/HEAD/src/basic/virt.c
    ("aws", Any(&[Firmware(SYS_VENDOR, &["Amazon EC2"]), Firmware(BIOS_VENDOR, &["Amazon EC2"])])),
    // These three are reported.
    ("alibaba", Firmware(SYS_VENDOR, &["Alibaba Cloud"])),
    ("aws", Firmware(ASSET_TAG, &["Amazon EC2"])),
    ("aws", Any(&[
        Firmware(BIOS_VERSION, &["*.amazon"]),
        Firmware(PRODUCT_VERSION, &["*.amazon"]),
    ])),
    ("azure", Firmware(ASSET_TAG, &["7783-7084-3265-9085-8269-3286-77"])),
    // cloud-init's own data for a machine that has no telling firmware.
    ("alibaba", Path("/var/lib/cloud/seed/AliYun/meta-data")),
    ("azure", Path("/var/lib/cloud/seed/azure/ovf-env.xml")),
    ("ibm", Path("/dev/disk/by-uuid/9796-932E")),
    ("opennebula", Path("/dev/disk/by-label/CONTEXT")),
    ("openstack", Line("/proc/1/environ", &["product_name=OpenStack Nova"])),
    ("rootbox", Any(&[Path("/dev/disk/by-label/CLOUDMD"), Path("/dev/disk/by-label/cloudmd")])),
    ("bigstep", Path("/var/lib/cloud/data/seed/bigstep/url")),
    ("cloudcix", Firmware(PRODUCT_NAME, &["CloudCIX"])),
    ("cloudsigma", Firmware(PRODUCT_NAME, &["CloudSigma"])),
    ("cloudstack", Firmware(PRODUCT_NAME, &["CloudStack*"])),
    ("digitalocean", Firmware(SYS_VENDOR, &["DigitalOcean"])),
    ("e24cloud", Firmware(SYS_VENDOR, &["e24cloud"])),
    ("exoscale", Firmware(PRODUCT_NAME, &["Exoscale*"])),
    ("gcp", Firmware(PRODUCT_NAME, &["Google Compute Engine"])),
    ("hetzner", Firmware(SYS_VENDOR, &["Hetzner"])),
    ("huawei", Firmware(ASSET_TAG, &["HUAWEICLOUD"])),
    // Reported.
    ("ibm", Firmware(CHASSIS_VENDOR, &["IBM:Cloud Compute Server*"])),
    // Reported.
    ("ibm", Firmware(ASSET_TAG, &["ibmcloud"])),
    ("joyent", Path("/native/.zonecontrol/metadata.sock")),
    ("joyent", Firmware(PRODUCT_NAME, &["SmartDC*"])),
    ("linode", Firmware(SYS_VENDOR, &["Linode", "Akamai"])),
    ("nwcs", Firmware(SYS_VENDOR, &["NWCS"])),
    ("open-telekom", Firmware(ASSET_TAG, &["OpenTelekomCloud"])),
    ("openstack", Firmware(PRODUCT_NAME, &["OpenStack Nova", "OpenStack Compute"])),
    ("openstack", Firmware(ASSET_TAG, &["OpenStack Nova", "OpenStack Compute"])),
    ("oracle", Firmware(ASSET_TAG, &["OracleCloud.com"])),
    ("outscale", Firmware(SYS_VENDOR, &["3DS Outscale"])),
    ("samsung", Firmware(ASSET_TAG, &["Samsung Cloud Platform"])),
    ("sap", Firmware(ASSET_TAG, &["SAP CCloud VM"])),
    ("scaleway", Any(&[Firmware(SYS_VENDOR, &["Scaleway"]), Path("/var/run/scaleway")])),
    ("scaleway", kernel_argument!("scaleway")),
    // Reported.
    ("tencent", Firmware(SYS_VENDOR, &["Tencent Cloud"])),
    ("tilaa", Firmware(SYS_VENDOR, &["Tilaa"])),
    ("upcloud", Firmware(SYS_VENDOR, &["UpCloud"])),
    ("vultr", Any(&[Firmware(SYS_VENDOR, &["Vultr"]), Path("/etc/vultr")])),
    ("vultr", kernel_argument!("vultr")),
    ("zstack", Firmware(ASSET_TAG, &["*.zstack.io"])),

    // Lambda, ECS, Fargate and Beanstalk.
    // https://github.com/open-telemetry/opentelemetry-js-contrib/tree/HEAD/packages/resource-detector-aws
    ("aws", platform!(Set("AWS_LAMBDA_FUNCTION_NAME"))),
    ("aws", hosted!(Path("/var/elasticbeanstalk"))),
    ("aws", platform!(Set("ECS_CONTAINER_METADATA_URI_V4"), Set("ECS_CONTAINER_METADATA_URI"))),
    // Reported, but for Lambda's value. Amazon Q puts its own name there on a laptop.
    ("aws", platform!(Env("AWS_EXECUTION_ENV", &["AWS_*"]))),
    ("aws", hosted!(AWS_CLOUD_SHELL)),
    // https://github.com/awsdocs/aws-batch-user-guide/blob/39859a873a55/doc_source/job_env_vars.md
    // https://github.com/awsdocs/aws-codebuild-user-guide/blob/203df65ab909/doc_source/build-env-ref-env-vars.md
    ("aws", platform!(Set("AWS_BATCH_JOB_ID"), Set("CODEBUILD_BUILD_ARN"))),
    // https://github.com/aws/amazon-eks-pod-identity-webhook/blob/HEAD/main.go
    ("aws", hosted!(All(&[
        Tagged(&["container:kubernetes"]),
        Any(&[
            Path("/var/run/secrets/eks.amazonaws.com"),
            Path("/var/run/secrets/pods.eks.amazonaws.com"),
        ]),
    ]))),
    // SageMaker training, and as reported, Amplify builds.
    // https://github.com/aws/sagemaker-training-toolkit/blob/HEAD/src/sagemaker_training/params.py
    ("aws", platform!(Set("TRAINING_JOB_NAME"), Set("AWS_APP_ID"))),
    // App Service, Functions and Container Apps. Deploy scripts export an app's name too.
    // https://github.com/open-telemetry/opentelemetry-js-contrib/tree/HEAD/packages/resource-detector-azure
    // https://github.com/MicrosoftDocs/azure-docs/blob/HEAD/articles/container-apps/environment-variables.md
    ("azure", platform!(Set("WEBSITE_SITE_NAME"), Set("WEBSITE_INSTANCE_ID"))),
    ("azure", platform!(Set("FUNCTIONS_EXTENSION_VERSION"))),
    ("azure", hosted!(AZURE_CLOUD_SHELL)),
    ("azure", platform!(Set("CONTAINER_APP_REVISION"), Set("CONTAINER_APP_REPLICA_NAME"))),
    ("azure", platform!(All(&[
        Any(&[Set("CONTAINER_APP_NAME"), Set("CONTAINER_APP_JOB_NAME")]),
        Not(&Tagged(&["ci"])),
    ]))),
    // https://learn.microsoft.com/azure/batch/batch-compute-node-environment-variables
    ("azure", platform!(Set("AZ_BATCH_NODE_ID"))),
    // Reported: Container Instances, Machine Learning and Spring Apps.
    ("azure", platform!(Env("Fabric_ApplicationName", &["caas-*"]), Set("AZUREML_RUN_ID"))),
    ("azure", platform!(Set("ASCSVCRT_SPRING__APPLICATION__NAME"))),
    // Code Engine. https://github.com/ibm-cloud-docs/codeengine/blob/HEAD/envvar-autoinject.md
    ("ibm", platform!(Set("CE_DOMAIN"))),
    // Cloud Run, Functions and App Engine. Knative sets K_SERVICE everywhere, Code Engine included.
    // https://github.com/GoogleCloudPlatform/opentelemetry-operations-go/tree/HEAD/detectors/gcp
    ("gcp", platform!(All(&[
        Set("K_SERVICE"),
        Not(&Tagged(&["container:kubernetes", "cloud:ibm"])),
    ]))),
    ("gcp", platform!(Set("CLOUD_RUN_JOB"), Set("CLOUD_RUN_WORKER_POOL"))),
    ("gcp", platform!(Set("GAE_SERVICE"), Env("GAE_ENV", &["standard"]))),
    // https://github.com/firebase/firebase-tools/blob/HEAD/src/utils.ts
    ("gcp", hosted!(Flag("GOOGLE_CLOUD_SHELL"), Flag("GOOGLE_CLOUD_WORKSTATIONS"))),
    // https://github.com/googleapis/python-aiplatform/tree/HEAD/google/cloud/aiplatform
    ("gcp", hosted!(Set("VERTEX_PRODUCT"))),
    ("gcp", platform!(Set("CLOUD_ML_JOB_ID"))),
    // Function Compute. https://github.com/devsapp/goutils/blob/HEAD/fc/env.go
    ("alibaba", platform!(Set("FC_FUNCTION_NAME"))),
    // Functions, whose ids set it apart from a local Fn server.
    // https://docs.public.oneportal.content.oci.oraclecloud.com/en-us/iaas/Content/Functions/Tasks/functionsenvironmentvariables.htm
    ("oracle", platform!(Env("FN_FN_ID", &["ocid1.*"]))),
    ("oracle", hosted!(ORACLE_CLOUD_SHELL)),
    // Reported: Serverless Cloud Function.
    ("tencent", platform!(Env("TENCENTCLOUD_RUNENV", &["SCF"]))),

    // Sandboxes for agents. A desktop in one is the agent's, so it does not count.
    // https://github.com/e2b-dev/infra/blob/HEAD/packages/envd/main.go
    ("e2b", Of(AgentSandbox, &Any(&[Env("E2B_SANDBOX", ON), hosted!(Set("E2B_SANDBOX_ID"))]))),
    // https://github.com/daytonaio/daytona/blob/b5a5d9e78d76/apps/runner/pkg/docker/container_configs.go
    ("daytona", Of(AgentSandbox, &All(&[
        Set("DAYTONA_SANDBOX_ID"),
        Any(&[Set("DAYTONA_SANDBOX_USER"), NO_DESKTOP]),
    ]))),
    // Reported.
    ("anthropic", Of(AgentSandbox, &Env("CLAUDE_CODE_REMOTE", ON))),
    // These five are reported by https://github.com/unjs/std-env/blob/HEAD/src/providers.ts
    ("cleavr", platform!(Flag("CLEAVR"))),
    ("codesandbox", hosted!(Set("CODESANDBOX_SSE"), Set("CODESANDBOX_HOST"))),
    ("stackblitz", hosted!(Flag("STACKBLITZ"))),
    ("stormkit", platform!(Flag("STORMKIT"))),
    ("zeabur", platform!(Flag("ZEABUR"))),

    // https://github.com/CleverCloud/documentation/blob/HEAD/content/doc/reference/reference-environment-variables.md
    ("clever-cloud", platform!(Set("CC_DEPLOYMENT_ID"))),
    // https://github.com/cloudfoundry/docs-dev-guide/blob/HEAD/deploy-apps/environment-variable.html.md.erb
    ("cloud-foundry", platform!(Set("CF_INSTANCE_GUID"))),
    // https://developers.cloudflare.com/containers/configuration/environment-variables/
    ("cloudflare", platform!(Set("CLOUDFLARE_DURABLE_OBJECT_ID"))),
    // https://github.com/databricks/databricks-sdk-py/blob/HEAD/databricks/sdk/credentials_provider.py
    ("databricks", hosted!(Set("DATABRICKS_RUNTIME_VERSION"))),
    // https://github.com/denoland/docs/blob/HEAD/deploy/reference/env_vars_and_contexts.md
    ("deno-deploy", platform!(Set("DENO_DEPLOYMENT_ID"), Flag("DENO_DEPLOY"))),
    // FLY_APP_NAME alone is a client setting too. https://github.com/superfly/docs/blob/HEAD/machines/runtime-environment.html.md
    ("fly", platform!(Set("FLY_MACHINE_ID"), Set("FLY_ALLOC_ID"))),
    ("fly", platform!(All(&[Set("FLY_APP_NAME"), Set("FLY_REGION")]))),
    // Reported by https://github.com/judoscale/judoscale-ruby/blob/HEAD/judoscale-ruby/lib/judoscale/platform.rb
    ("heroku", platform!(Set("DYNO"))),
    // https://render.com/docs/environment-variables
    ("render", platform!(Env("RENDER", ON), Set("RENDER_INSTANCE_ID"))),
    // https://github.com/huggingface/hub-docs/blob/HEAD/docs/hub/spaces-overview.md
    ("hugging-face", platform!(All(&[Set("SPACE_ID"), Set("SPACE_HOST")]))),
    // https://github.com/Kaggle/kagglehub/tree/HEAD/src/kagglehub
    ("kaggle", hosted!(Set("KAGGLE_KERNEL_RUN_TYPE"))),
    // Reported there.
    ("colab", hosted!(All(&[Set("COLAB_RELEASE_TAG"), Not(&Tagged(&["cloud:kaggle"]))]))),
    // Reported.
    ("koyeb", platform!(Set("KOYEB_INSTANCE_ID"))),
    // https://github.com/modal-labs/modal-client/blob/HEAD/py/modal/config.py
    ("modal", platform!(Flag("MODAL_IS_REMOTE"))),
    // Not the project's ids, which a client has too. https://github.com/railwayapp/docs/blob/HEAD/content/docs/variables/reference.md
    ("railway", platform!(Set("RAILWAY_REPLICA_ID"), Set("RAILWAY_DEPLOYMENT_ID"))),
    // Reported by https://github.com/vercel/detect-agent/blob/HEAD/agents.json
    ("replit", hosted!(Set("REPL_ID"))),
    // https://github.com/runpod/runpod-python/blob/HEAD/runpod/serverless/modules/worker_state.py
    ("runpod", hosted!(Set("RUNPOD_POD_ID"))),
    // https://github.com/Scalingo/documentation/blob/HEAD/src/_posts/platform/app/2000-01-01-environment.md
    ("scalingo", platform!(Set("SCALINGO_APPLICATION_ID"))),
    // https://github.com/platformsh/config-reader-python/blob/HEAD/platformshconfig/config.py
    ("upsun", platform!(Set("PLATFORM_APPLICATION_NAME"))),
    // The region is reported. https://vercel.com/docs/projects/environment-variables/system-environment-variables
    ("vercel", platform!(Set("VERCEL_REGION"), All(&[Flag("VERCEL"), Set("VERCEL_ENV")]))),

    // The oldest mark of Cloud Shell does not say whose it is.
    ("gcp", All(&[Flag("CLOUD_SHELL"), Not(&Tagged(OTHER_CLOUD_SHELLS))])),
    // Providers name themselves so, as Alibaba and Tencent do.
    ("other", All(&[Firmware(SYS_VENDOR, &["* Cloud"]), Not(&Tagged(&["cloud"]))])),
];
