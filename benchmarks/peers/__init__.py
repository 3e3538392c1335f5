"""What Imprimatur is measured against, each on loopback and with the same corpus."""
