# Results are plain lists. Only options to summary() and rashomon_caption() need Python.

as.data.frame.rashomon_result <- function(x, row.names = NULL, optional = FALSE, ...,
                                          table = "estimates") {
  # as.data.frame(x, "models") reads like Python's to_frame("models").
  if (rlang::is_string(row.names)) table <- row.names
  x$tables[[one_of(table, names(x$tables), "table")]]
}

tidy.rashomon_result <- function(x, table = "estimates", ...) {
  frame <- as.data.frame(x, table = table)
  names(frame) <- sub("^conf_", "conf.", names(frame))
  frame
}

summary.rashomon_result <- function(object, ...) {
  if (...length()) call_python(object, "summary", list(...)) else object$summary
}
summary.rashomon_set <- summary.rashomon_result

print.rashomon_result <- function(x, ...) {
  print(x$summary, ...)
  invisible(x)
}
print.rashomon_set <- print.rashomon_result

print.rashomon_summary <- function(x, digits = 4, rows = 60, ...) {
  if (length(attr(x, "header"))) writeLines(c(strwrap(attr(x, "header"), exdent = 2), ""))
  shown <- utils::head(as.data.frame(x), rows)
  for (name in intersect(c("p_value", "p_flat"), names(shown))) {
    p <- shown[[name]]
    shown[[name]] <- replace(sprintf("%.3f", p), which(p < 0.001), "<0.001")
  }
  print(shown, digits = digits, row.names = FALSE, ...)
  if (nrow(x) > rows) writeLines(sprintf("... and %d more rows", nrow(x) - rows))
  if (length(attr(x, "notes"))) {
    writeLines(c("", strwrap(paste("Note:", attr(x, "notes")), exdent = 2)))
  }
  invisible(x)
}

as.data.frame.rashomon_summary <- function(x, row.names = NULL, optional = FALSE, ...) {
  structure(x, class = "data.frame", header = NULL, notes = NULL)
}

rashomon_caption <- function(x, ...) {
  if (!...length()) return(checked(x, "rashomon_result")$caption)
  options <- list(...)
  options$labels <- NULL # captions do not use them, and Python would refuse a named vector
  call_python(checked(x, "rashomon_profile"), "caption", options)
}

# Python puts a figure's words and layout in `drawing`,
# and adds them here to results that version 0.1.0 saved.
drawable <- function(x) if (is.null(x[["drawing"]])) call_python(x, "with_tables") else x

one_of <- function(value, choices, what) {
  if (rlang::is_string(value) && value %in% choices) return(value)
  listed <- toString(dQuote(choices, FALSE), width = 300)
  fail("Unknown ", what, " ", deparse(value)[1], ". Choose from ", listed, ".")
}

# The rows of the named variables, in that order.
only_variables <- function(table, variables, known = levels(table$variable)) {
  if (is.null(variables) || is.null(table)) return(table)
  variables <- vapply(unique(as_utf8(variables)), one_of, "", known, "variable")
  table <- table[table$variable %in% variables, ]
  table$variable <- factor(table$variable, variables)
  table[order(table$variable), ]
}

plot.rashomon_result <- function(x, ...) autoplot(x, ...)

plot.rashomon_set <- plot.rashomon_result

autoplot.rashomon_set <- function(object, ...) autoplot(model_performance(object), ...)
