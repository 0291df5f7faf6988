"""Reading one study: what happens between opening it and signing it."""
