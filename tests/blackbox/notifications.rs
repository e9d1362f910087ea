//! A real notification daemon, dunst, on a private D-Bus and display.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};

use crate::support::{Running, Said, World, eventually};

/// Starts a server that prints its address, and returns both.
fn serve(world: &World, program: &str, arguments: &[&str]) -> (Running, String) {
    let mut child = world.command(program).args(arguments).stderr(std::process::Stdio::null()).spawn().unwrap();
    let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (Running(child), address)
}

/// A session bus that starts no services by itself.
pub fn private_bus(world: &mut World) -> Running {
    let policy = r#"<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>"#;
    world.write(
        "bus.conf",
        &format!(
            "<busconfig><type>session</type><listen>unix:path={}/bus</listen>{policy}</busconfig>",
            world.home.display()
        ),
    );
    let (bus, address) =
        serve(world, "dbus-daemon", &[&format!("--config-file={}/bus.conf", world.home.display()), "--print-address"]);
    world.variables.extend([
        ("DBUS_SESSION_BUS_ADDRESS".into(), address),
        ("XDG_RUNTIME_DIR".into(), world.home.display().to_string()),
    ]);
    bus
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb and dunst"]
fn desktop_banner_hides_the_call_opens_the_terminal_and_never_approves() {
    let mut world = World::installed();
    let _bus = private_bus(&mut world);
    let (display, number) = serve(&world, "Xvfb", &["-displayfd", "1", "-nolisten", "tcp"]);
    world.variables.push(("DISPLAY".into(), format!(":{number}")));
    world.write("dunstrc", "[global]\ndmenu = /usr/bin/grep Block\n");
    let _dunst = Running(world.command("dunst").args(["-config", "../../dunstrc"]).spawn().unwrap());
    let dunst = |arguments: &[&str]| Said::from(world.command("dunstctl").args(arguments).output().unwrap()).stdout;
    let shown = |count: &str| eventually("banners", || (dunst(&["count", "displayed"]).trim() == count).then_some(()));
    shown("0");
    world.write("terminal.sh", "echo \"$@\" > ~/opened.new; mv ~/opened.new ~/opened");
    world.set("notifications.terminal", "sh ~/terminal.sh");
    let _daemon = world.daemon();
    let hold = || {
        let hook = world.start_hook("claude", world.shell("rm ~/Documents/taxes.txt").to_string().as_bytes());
        let id = world.pending(1)[0]["id"].as_str().unwrap().to_owned();
        shown("1");
        (hook, id)
    };

    let (hook, id) = hold();
    dunst(&["action", "0"]);
    let opened = eventually("the terminal", || std::fs::read_to_string(world.home.join("opened")).ok());
    assert_eq!(opened, format!("{} tui --approval {id}\n", world.binary().display()));
    assert_eq!(world.pending(1)[0]["id"], id);
    world.run(&["deny", &id]).ok();
    Said::from(hook.wait_with_output().unwrap()).denied("said no");
    dunst(&["close-all"]);

    let (hook, _) = hold();
    dunst(&["context"]);
    Said::from(hook.wait_with_output().unwrap()).denied("said no");
    dunst(&["close-all"]);

    let (hook, id) = hold();
    world.run(&["approve", &id]).ok();
    Said::from(hook.wait_with_output().unwrap()).silent();
    shown("0");

    (0..3).for_each(|_| drop(world.hook(&world.shell("cat .env")).ok()));
    world.hook(&world.shell("rm -rf ~/Documents")).denied("TR-");
    shown("2");
    dunst(&["close-all"]);
    let history = dunst(&["history"]);
    assert!(history.contains("A call is waiting for you") && history.contains("A call was blocked"), "{history}");
    assert_eq!(history.matches("\"TraceRook: Something looks unusual\"").count(), 1);
    for private in ["rm ", "taxes", "Documents", "work/app", ".env"] {
        assert!(!history.contains(private), "{private}");
    }
    tracerook::platform::signal(display.0.id(), tracerook::platform::Signal::Terminate, false);
}
