"""ResultData tables become figures. No statistics are computed here."""
