#!/bin/sh
# Chooses a way to sign in. A real tool would get the URLs and the code from its OAuth server.

url=https://example.com/authorize
login=$(hostkind login)
if [ "$login" = browser ]; then
    echo "Opening $url"
    hostkind open "$url" >/dev/null || login=device-code
fi
case $login in
browser) echo "Finish signing in there" ;;
none) echo "Nobody is here to sign in, so set EXAMPLE_TOKEN" ;;
*) echo "Enter ABCD-1234 at https://example.com/device" ;;
esac
