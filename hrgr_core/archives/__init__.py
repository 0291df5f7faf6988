"""Zip and tar files, read within limits and unpacked only into their own folder."""
