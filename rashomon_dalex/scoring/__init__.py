"""The one seam through which every explanation gets its predictions."""
