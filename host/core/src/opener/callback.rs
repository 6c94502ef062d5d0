//! Where on this machine a sign-in page will send the browser.

use http::Uri;

use super::url::{Url, encode};

/// A `redirect_uri` on the loopback interface.
#[derive(Clone, Debug)]
pub struct Callback {
    redirect: Uri,
    /// Whether the result will be in the query of a GET, which a pasted address can stand for.
    is_in_query: bool,
}

/// What is wrong with a pasted address. No message repeats it, since it may hold a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadAddress {
    #[error("that is not the address of the error page, which starts with {0}")]
    Elsewhere(String),
    #[error("that address is for another port or path. This sign-in ends at {0}")]
    OtherCallback(String),
    #[error("that address has no result in it. Copy all of it, with the part after the `?`")]
    NoResult,
}

impl Callback {
    /// `None` if the page has no `redirect_uri`, or one on another machine.
    pub fn of(page: &Url) -> Option<Self> {
        let page = parse(&page.to_string())?;
        let parameter = |name: &str| {
            let mut pairs = form_urlencoded::parse(page.query()?.as_bytes());
            pairs.find_map(|(key, value)| (key == name).then_some(value))
        };
        let redirect = parse(&parameter("redirect_uri")?).filter(is_loopback)?;
        port(&redirect)?;
        // The others are `form_post` and `fragment`. Each may end with `.jwt`.
        let is_in_query = parameter("response_mode").is_none_or(|mode| mode.starts_with("query"));
        Some(Self { redirect, is_in_query })
    }

    /// The port that the tool listens on.
    pub fn port(&self) -> u16 {
        port(&self.redirect).unwrap_or_default()
    }

    /// The command that brings the callback here over SSH.
    pub fn forwarding_command(&self) -> String {
        let port = self.port();
        format!("ssh -L {port}:localhost:{port} HOST")
    }

    /// Whether a plain GET of the browser's last address would deliver it.
    pub fn can_be_pasted(&self) -> bool {
        self.is_in_query && self.redirect.scheme_str() == Some("http")
    }

    /// How the browser's last address starts.
    pub fn address(&self) -> String {
        format!("http://{}{}", self.host_and_port(), self.redirect.path())
    }

    /// The HTTP request that the browser would have made for an address that the user pasted.
    pub fn request_for(&self, pasted: &str) -> Result<String, BadAddress> {
        // Browsers hide the scheme, and some leave it out of a copy too.
        let has_scheme = pasted.split('?').next().is_some_and(|start| start.contains("://"));
        let address = if has_scheme { parse(pasted) } else { parse(&format!("http://{pasted}")) };
        let address = address
            .filter(|address| is_loopback(address) && address.scheme_str() == Some("http"))
            .ok_or_else(|| BadAddress::Elsewhere(self.address()))?;
        if port(&address) != Some(self.port()) || address.path() != self.redirect.path() {
            return Err(BadAddress::OtherCallback(self.address()));
        }
        // Many tools accept only one request, which must not be spent on nothing.
        let query =
            address.query().filter(|query| !query.is_empty()).ok_or(BadAddress::NoResult)?;
        let (path, host) = (self.redirect.path(), self.host_and_port());
        Ok(format!("GET {path}?{query} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n"))
    }

    fn host_and_port(&self) -> String {
        let host = self.redirect.host().unwrap_or_default();
        self.redirect.port().map_or(host.into(), |port| format!("{host}:{port}"))
    }
}

/// The encoding leaves no space or line break that could end the request's first line.
fn parse(text: &str) -> Option<Uri> {
    encode(text.as_bytes()).parse().ok()
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default();
    ["localhost", "127.0.0.1", "[::1]"].iter().any(|name| name.eq_ignore_ascii_case(host))
}

/// `None` for a port that is no number, or where there is more than a host and a port.
fn port(uri: &Uri) -> Option<u16> {
    match uri.authority()?.as_str().strip_prefix(uri.host()?)? {
        "" if uri.scheme_str()? == "https" => Some(443),
        "" => Some(80),
        _ => uri.port_u16(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn callback(query: &str) -> Option<Callback> {
        Callback::of(&format!("https://a/?x_redirect_uri=1&{query}#b").parse().unwrap())
    }

    fn request(pasted: &str) -> Result<String, BadAddress> {
        callback("redirect_uri=http%3A%2F%2Flocalhost%3A7%2Fcb").unwrap().request_for(pasted)
    }

    #[test]
    fn only_this_machines_callback_has_a_port() {
        let port = |target| Some(callback(&format!("redirect_uri={target}"))?.port());
        let local = ["http://localhost:7/a", "http%3a//[::1]:7", "http://LOCALHOST"].map(port);
        assert_eq!(local, [Some(7), Some(7), Some(80)]);
        let others = ["http://localhost.example:7", "http://localhost:7@a", "http://localhost:x"];
        assert_eq!(others.map(port), [None; 3]);
    }

    #[test]
    fn only_a_plain_get_can_be_pasted() {
        let can = |query| callback(query).unwrap().can_be_pasted();
        assert!(can("redirect_uri=http://localhost:7&response_mode=query"));
        assert!(!can("redirect_uri=http://localhost:7&response_mode=form_post"));
        assert!(!can("redirect_uri=https://localhost:7"));
    }

    #[test]
    fn the_query_arrives_as_the_browser_would_send_it() {
        let expected = "GET /cb?a=%2F+[1]&to=http://b HTTP/1.1\r\nHost: localhost:7\r\nConnection: close\r\n\r\n";
        for start in ["http://localhost:7", "localhost:7", "HTTP://127.0.0.1:7"] {
            assert_eq!(request(&format!("{start}/cb?a=%2F+[1]&to=http://b#_")).unwrap(), expected);
        }
    }

    #[test]
    fn pasted_text_cannot_add_a_header() {
        let sent = request("http://localhost:7/cb?a HTTP/1.1\r\nCookie: é").unwrap();
        assert!(sent.starts_with("GET /cb?a%20HTTP/1.1%0D%0ACookie:%20%C3%A9 HTTP/1.1\r\nHost:"));
    }

    #[test]
    fn any_other_address_is_refused() {
        let start = || "http://localhost:7/cb".to_owned();
        for pasted in ["ABCD-1234", "https://localhost:7/cb?a", "http://localhost:7@a/cb?a"] {
            assert_eq!(request(pasted), Err(BadAddress::Elsewhere(start())), "{pasted}");
        }
        for pasted in ["http://localhost:8/cb?a", "http://localhost:7/cb/../other?a"] {
            assert_eq!(request(pasted), Err(BadAddress::OtherCallback(start())), "{pasted}");
        }
        assert_eq!(request("http://localhost:7/cb#a"), Err(BadAddress::NoResult));
    }
}
