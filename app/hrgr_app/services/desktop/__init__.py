"""The app's entry in the user's menu of applications; one module a system."""
