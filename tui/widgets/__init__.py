"""The reviewer's widgets."""
