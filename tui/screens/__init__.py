"""The reviewer's screens."""
