//! The real program on real roots that hold only what each test puts there.

use std::os::unix::net::UnixListener;
use std::process::Command;

use crate::support::*;

const PRODUCT: &str = "/sys/class/dmi/id/product_name";
const DISPLAY: [&str; 3] = ["--setenv", "DISPLAY", ":0"];

/// The verdicts of `classic` and `refined`.
fn verdicts(setup: &[&[&str]]) -> [String; 2] {
    let sockets = Folder::new();
    let _x_server = UnixListener::bind(sockets.path("X0")).unwrap();
    ["classic", "refined"].map(|policy| {
        let mut bwrap = Command::new("bwrap");
        bwrap.args([
            "--unshare-all",
            "--clearenv",
            "--cap-drop",
            "ALL",
            "--ro-bind",
            PROGRAM,
            "/hostkind",
        ]);
        bwrap.args(["--bind", &sockets.path(""), "/tmp/.X11-unix"]);
        for folder in ["/usr", "/lib", "/lib64"] {
            bwrap.args(["--ro-bind-try", folder, folder]);
        }
        bwrap
            .args(setup.concat())
            .args(["/hostkind", "--policy", policy])
            .run()
            .ok()
            .trim()
            .to_owned()
    })
}

fn with_product(name: impl AsRef<[u8]>) -> [String; 2] {
    let folder = Folder::new();
    verdicts(&[&DISPLAY, &["--ro-bind", &folder.write("product", name), PRODUCT]])
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_laptop_with_a_display_is_local() {
    assert_eq!(with_product("ThinkPad T14\n"), ["local"; 2]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn ssh_a_docker_marker_and_a_cloud_product_are_each_a_server() {
    assert_eq!(
        verdicts(&[&DISPLAY, &["--setenv", "SSH_CONNECTION", "192.0.2.1 1 192.0.2.2 22"]]),
        ["server"; 2]
    );
    assert_eq!(verdicts(&[&DISPLAY, &["--ro-bind", "/dev/null", "/.dockerenv"]]), ["server"; 2]);
    assert_eq!(with_product("Google Compute Engine\n"), ["server"; 2]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn whatever_is_in_a_files_place_there_is_a_verdict() {
    assert_eq!(with_product(b"\xff\xfe Vultr")[0], "server");
    assert_eq!(with_product(vec![0xff; 40 << 20]), ["local"; 2]);
    let folder = Folder::new();
    Command::new("mkfifo").arg(folder.path("fifo")).run().ok();
    let unreadable = folder.write("unreadable", "Google Compute Engine");
    Command::new("chmod").args(["000", &unreadable]).run().ok();
    for source in [&folder.path("fifo"), &unreadable, "/dev/zero"] {
        assert_eq!(
            verdicts(&[&DISPLAY, &["--dev-bind", source, PRODUCT]]),
            ["local"; 2],
            "{source}"
        );
    }
}
