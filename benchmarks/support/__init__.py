"""What benchmarks and tests share: real sites, servers and browsers, and stand-ins for slow models."""
