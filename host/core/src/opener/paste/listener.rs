//! Who listens on a loopback port. Nothing here connects, since many tools accept only one request.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

const LOOPBACKS: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];

#[derive(Debug, PartialEq, Eq)]
#[cfg_attr(
    not(any(target_os = "linux", target_os = "android")),
    expect(dead_code, reason = "only Linux tells whose a listener is")
)]
pub(super) enum Listener {
    Absent,
    /// The addresses that lead to it, in the order to try them.
    Own(Vec<SocketAddr>),
    OtherUsers,
    Unknown,
}

#[cfg(any(target_os = "linux", target_os = "android"))]
impl Listener {
    pub(super) fn on(port: u16) -> Self {
        let Some(listeners) = crate::facts::live::linux::view().tcp_listeners() else {
            return Self::Unknown;
        };
        let own_user = rustix::process::geteuid().as_raw();
        let on_the_port = listeners.iter().filter(|(address, _)| address.port() == port);
        let bound = on_the_port
            .map(|&(address, user)| Bound { address: address.ip(), is_own: user == own_user });
        Self::among(&bound.collect::<Vec<_>>(), port)
    }

    fn among(sockets: &[Bound], port: u16) -> Self {
        let mut own = Vec::new();
        let mut is_taken = false;
        for loopback in LOOPBACKS {
            // The kernel gives a connection to the most specific listener. `::` takes IPv4 too.
            let any_ipv4 = loopback.is_ipv4().then_some(Ipv4Addr::UNSPECIFIED.into());
            let nearest = [Some(loopback), any_ipv4, Some(Ipv6Addr::UNSPECIFIED.into())]
                .into_iter()
                .flatten()
                .find(|address| sockets.iter().any(|socket| socket.address == *address));
            let Some(nearest) = nearest else { continue };
            is_taken = true;
            if sockets.iter().all(|socket| socket.address != nearest || socket.is_own) {
                own.push(SocketAddr::new(loopback, port));
            }
        }
        match (own.is_empty(), is_taken) {
            (false, _) => Self::Own(own),
            (true, true) => Self::OtherUsers,
            (true, false) => Self::Absent,
        }
    }
}

#[cfg(any(target_os = "linux", target_os = "android"))]
struct Bound {
    address: IpAddr,
    is_own: bool,
}

/// Without a table of sockets, a port is in use if it cannot be bound.
#[cfg(not(any(target_os = "linux", target_os = "android")))]
impl Listener {
    pub(super) fn on(port: u16) -> Self {
        use rustix::io::Errno;
        use rustix::net::{AddressFamily, SocketType, bind, socket};

        // The standard library's `bind` would listen too, and set `SO_REUSEADDR`.
        let is_in_use = |address: &SocketAddr| {
            let family = if address.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
            let bound = socket(family, SocketType::STREAM, None).and_then(|fd| bind(fd, address));
            bound == Err(Errno::ADDRINUSE)
        };
        let addresses = LOOPBACKS.into_iter().map(|loopback| SocketAddr::new(loopback, port));
        let in_use: Vec<_> = addresses.filter(is_in_use).collect();
        if in_use.is_empty() { Self::Absent } else { Self::Own(in_use) }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn among(sockets: &[(&str, bool)]) -> Listener {
        let bound =
            |&(address, is_own): &(&str, bool)| Bound { address: address.parse().unwrap(), is_own };
        Listener::among(&sockets.iter().map(bound).collect::<Vec<_>>(), 7)
    }

    fn own(addresses: &[&str]) -> Listener {
        Listener::Own(addresses.iter().map(|address| address.parse().unwrap()).collect())
    }

    #[test]
    fn a_wildcard_listener_is_reached_on_the_loopback() {
        assert_eq!(among(&[("0.0.0.0", true)]), own(&["127.0.0.1:7"]));
        assert_eq!(among(&[("::", true)]), own(&["127.0.0.1:7", "[::1]:7"]));
        assert_eq!(among(&[("192.0.2.1", true)]), Listener::Absent);
    }

    #[test]
    fn no_address_leads_to_another_users_listener() {
        assert_eq!(among(&[("127.0.0.1", false), ("::", true)]), own(&["[::1]:7"]));
        assert_eq!(among(&[("127.0.0.1", false), ("0.0.0.0", true)]), Listener::OtherUsers);
    }
}
