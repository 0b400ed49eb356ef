"""What a scan reports, and the choices that each finding offers."""
