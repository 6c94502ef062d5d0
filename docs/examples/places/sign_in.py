"""An application's sign-in, which test_sign_in.py tries in every place."""

import hostkind


def first_step() -> str:
    """What the user is told."""
    return {
        "browser": "Continue in your browser",
        "device-code": "Enter ABCD-1234 at https://example.com/device",
        "none": "Set EXAMPLE_TOKEN",
    }[hostkind.login()]
