//! CI services. Names and, unless a row says otherwise, markers are from
//! <https://github.com/watson/ci-info/blob/HEAD/vendors.json>. A marker counts whatever `CI` says.
//! "std-env" is <https://github.com/unjs/std-env/blob/HEAD/src/providers.ts>.

use hostkind_model::values::Truth;

use super::terms::{NO_DESKTOP, ON, TERMINAL};
use crate::rule::Rule::{self, *};
use crate::rule::{OFF, Row};

const CI: Rule = Flag("CI");

/// Nobody is at a desktop, and nobody is at a remote terminal unless `CI` is on too.
const NO_PERSON: Rule = All(&[NO_DESKTOP, Not(&All(&[Not(&CI), Tagged(&["remote"]), TERMINAL]))]);

/// A variable that people also export to talk to the service, or whose name is anyone's.
macro_rules! weak {
    ($name:literal) => {
        All(&[Set($name), NO_PERSON])
    };
}

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    ("agola", Set("AGOLA_GIT_REF")),
    ("alpic", weak!("ALPIC_HOST")),
    ("appcenter", Set("APPCENTER_BUILD_ID")),
    ("appcircle", Flag("AC_APPCIRCLE")),
    ("appveyor", Flag("APPVEYOR")),
    ("azure-pipelines", Any(&[Flag("TF_BUILD"), Process(&["Agent.Worker"])])),
    // These two are from std-env.
    ("azure-pipelines", weak!("SYSTEM_TEAMFOUNDATIONCOLLECTIONURI")),
    ("azure-static", Set("INPUT_AZURE_STATIC_WEB_APPS_API_TOKEN")),
    ("bamboo", Set("bamboo_planKey")),
    ("bitbucket", Set("BITBUCKET_COMMIT")),
    ("bitrise", Flag("BITRISE_IO")),
    ("buddy", weak!("BUDDY_WORKSPACE_ID")),
    ("buildkite", Flag("BUILDKITE")),
    // This and RWX are from the 4.5.0 release.
    ("capawesome", Flag("CAPAWESOME_CLOUD")),
    ("circle", Flag("CIRCLECI")),
    ("cirrus", Flag("CIRRUS_CI")),
    ("cloudflare-pages", All(&[Flag("CF_PAGES"), NO_DESKTOP])),
    ("cloudflare-workers", Flag("WORKERS_CI")),
    ("codebuild", Set("CODEBUILD_BUILD_ARN")),
    ("codefresh", Set("CF_BUILD_ID")),
    ("codemagic", Set("CM_BUILD_ID")),
    // From std-env.
    ("codesphere", weak!("CODESPHERE_APP_ID")),
    ("codeship", Env("CI_NAME", &["codeship"])),
    // Harness and Woodpecker descend from Drone and may set its variables.
    // The second marker, here and for GitLab, is from std-env.
    ("drone", All(&[
        Any(&[Env("DRONE", ON), Set("DRONE_BUILD_EVENT")]),
        Not(&Set("HARNESS_BUILD_ID")),
        Not(&Env("CI", &["woodpecker"])),
    ])),
    ("dsari", Env("DSARI", ON)),
    ("earthly", Flag("EARTHLY_CI")),
    ("eas", Flag("EAS_BUILD")),
    // These two are from std-env.
    ("edgeone-pages", Flag("EO_PAGES_CI")),
    ("firebase-app-hosting", weak!("FIREBASE_APP_HOSTING")),
    ("gerrit", weak!("GERRIT_PROJECT")),
    // Gitea's runner sets GitHub's variables as well.
    ("gitea-actions", Flag("GITEA_ACTIONS")),
    ("github-actions", All(&[Flag("GITHUB_ACTIONS"), Not(&Flag("GITEA_ACTIONS"))])),
    // https://github.com/actions/runner/blob/HEAD/src/Runner.Listener/JobDispatcher.cs
    ("github-actions", Process(&["Runner.Worker"])),
    ("gitlab", Any(&[Flag("GITLAB_CI"), Set("CI_MERGE_REQUEST_ID")])),
    ("gocd", Set("GO_PIPELINE_LABEL")),
    ("google-cloud-build", weak!("BUILDER_OUTPUT")),
    ("harness", Set("HARNESS_BUILD_ID")),
    // Reported: the first variable, and that a running dyno has a build's NODE and DYNO besides.
    ("heroku", Set("HEROKU_TEST_RUN_ID")),
    ("heroku", All(&[Env("NODE", &["*/.heroku/node/bin/node"]), Any(&[CI, Not(&Set("DYNO"))])])),
    // Jenkins keeps Hudson's variables, and its own URL is a client setting too.
    ("hudson", All(&[
        Set("HUDSON_URL"),
        Not(&Set("JENKINS_URL")),
        Any(&[Set("BUILD_ID"), NO_DESKTOP]),
    ])),
    ("jenkins", All(&[Set("JENKINS_URL"), Set("BUILD_ID")])),
    ("layerci", Flag("LAYERCI")),
    ("magnum", Env("MAGNUM", ON)),
    // https://github.com/netlify/cli/blob/HEAD/src/commands/dev/dev.ts
    // https://github.com/netlify/build/blob/005802bd0a26/packages/config/src/env/main.ts
    ("netlify", All(&[Flag("NETLIFY"), Not(&Flag("NETLIFY_LOCAL")), Not(&Flag("NETLIFY_DEV"))])),
    ("nevercode", Flag("NEVERCODE")),
    ("prow", Set("PROW_JOB_ID")),
    ("releasehub", weak!("RELEASE_BUILD_ID")),
    // RENDER is set at run time too. https://render.com/docs/environment-variables
    ("render", All(&[Env("RENDER", ON), CI, NO_DESKTOP])),
    ("rwx", weak!("RWX")),
    ("sail", Flag("SAILCI")),
    ("screwdriver", Flag("SCREWDRIVER")),
    ("semaphore", Env("SEMAPHORE", ON)),
    // These two are from std-env.
    ("shippable", Flag("SHIPPABLE")),
    ("solano", Flag("TDDIUM")),
    ("sourcehut", Env("CI_NAME", &["sourcehut"])),
    ("strider", Env("STRIDER", ON)),
    ("taskcluster", All(&[Set("TASK_ID"), weak!("RUN_ID")])),
    ("teamcity", Set("TEAMCITY_VERSION")),
    ("travis", Flag("TRAVIS")),
    ("vela", Env("VELA", ON)),
    // VERCEL is set at run time too, and `vercel build` sets NOW_BUILDER on a laptop.
    // https://github.com/vercel/vercel/blob/HEAD/packages/cli/src/commands/build/index.ts
    ("vercel", All(&[Any(&[Flag("NOW_BUILDER"), All(&[Flag("VERCEL"), CI])]), NO_DESKTOP])),
    ("woodpecker", Env("CI", &["woodpecker"])),
    // The second variable is reported.
    ("xcode-cloud", Any(&[Set("CI_XCODE_PROJECT"), Flag("CI_XCODE_CLOUD")])),
    ("xcode-server", Env("XCS", ON)),
    // People and agents set CI to silence prompts, and anyone may export BUILD_ID or BUILD_NUMBER.
    // https://github.com/watson/ci-info/blob/HEAD/index.js
    ("other", All(&[
        Any(&[
            CI,
            Flag("CONTINUOUS_INTEGRATION"),
            All(&[UNNAMED_BUILD, Not(&Env("CI", OFF)), NO_PERSON]),
        ]),
        Not(&Tagged(&["ci", "agent"])),
        Not(&AtDesktop(Truth::Unknown)),
    ])),
];

const UNNAMED_BUILD: Rule =
    Any(&[Set("CI_APP_ID"), Set("CI_BUILD_ID"), Set("CI_BUILD_NUMBER"), Set("CI_NAME")]);
