"""What is measured on trained weights. Nothing here trains."""
