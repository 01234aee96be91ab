"""Towns by name, from an extract of GeoNames in the package, so that no address leaves the machine."""
