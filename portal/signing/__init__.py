"""Writing the signed log, which takes the portal's secret key."""
