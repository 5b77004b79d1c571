# Results are plain lists. Only options to summary() and rashomon_caption() need Python.

#' @rdname rashomon_result
#' @export
as.data.frame.rashomon_result <- function(x, row.names = NULL, optional = FALSE, ...,
                                          table = "estimates") {
  # as.data.frame(x, "models") reads like Python's to_frame("models").
  if (rlang::is_string(row.names)) table <- row.names
  x$tables[[one_of(table, names(x$tables), "table")]]
}

#' @rdname rashomon_result
#' @export
tidy.rashomon_result <- function(x, table = "estimates", ...) {
  frame <- as.data.frame(x, table = table)
  names(frame) <- sub("^(conf|p|q)_(low|high|value)$", "\\1.\\2", names(frame))
  frame
}

#' @rdname rashomon_result
#' @export
summary.rashomon_result <- function(object, ...) {
  if (...length()) call_python(object, "summary", as_options(...)) else object$summary
}
#' @export
summary.rashomon_set <- summary.rashomon_result

#' @export
print.rashomon_result <- function(x, ...) {
  print(x$summary, ...)
  invisible(x)
}
#' @export
print.rashomon_set <- print.rashomon_result

#' @export
print.rashomon_summary <- function(x, digits = 4, rows = 60, ...) {
  if (length(attr(x, "header"))) writeLines(c(strwrap(attr(x, "header"), exdent = 2), ""))
  shown <- utils::head(as.data.frame(x), rows)
  for (name in intersect(c("p_value", "q_value", "p_flat"), names(shown))) {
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

#' @export
as.data.frame.rashomon_summary <- function(x, row.names = NULL, optional = FALSE, ...) {
  structure(x, class = "data.frame", header = NULL, notes = NULL, headings = NULL)
}

#' @rdname rashomon_result
#' @export
rashomon_caption <- function(x, ...) {
  if (!...length()) return(checked(x, "rashomon_result")$caption)
  options <- as_options(...)
  # R's figures of surfaces and of performance have one panel where Python's have two.
  if (identical(names(options), "labels")) return(with_labels(x, options$labels)$caption)
  call_python(checked(x, "rashomon_result"), "caption", options)
}

#' @rdname rashomon_result
#' @export
with_labels <- function(x, labels) {
  call_python(checked(x, "rashomon_result"), "with_labels", as_options(labels = labels))
}

# The arguments as a list. Python would not see the names of a vector.
as_options <- function(...) {
  options <- list(...)
  named <- function(text) if (is.null(names(text))) text else as.list(text)
  if (length(options[["labels"]])) options$labels <- lapply(options[["labels"]], named)
  options
}

# Python puts a figure's words and layout in `drawing`. It must do so again for a result that an
# older version saved, and for labels of more than the variables.
drawable <- function(x, labels = NULL) {
  is_old <- is.null(x[["drawing"]]) || (x$kind == "importance" && is.null(x$drawing[["items"]]))
  if (is_old) x <- call_python(x, "with_tables")
  if (!length(labels)) return(x)
  if (is.null(names(labels))) fail("labels must be named, as in c(age = \"Age (years)\").")
  titles <- if (x$kind != "interactions") setdiff(names(x$info$variables), x$info$groups)
  if (!all(as_utf8(names(labels)) %in% titles) || any(lengths(lapply(labels, names)) > 0)) {
    return(with_labels(x, labels))
  }
  for (name in names(labels)) x$info$variables[[as_utf8(name)]]$label <- labels[[name]]
  x
}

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

#' @rdname rashomon_plots
#' @export
plot.rashomon_result <- function(x, ...) autoplot(x, ...)

#' @export
plot.rashomon_set <- plot.rashomon_result

#' @export
autoplot.rashomon_set <- function(object, ...) autoplot(model_performance(object), ...)
