"""Reading photos and scans, and making pictures of them."""
