# Tables for a journal, through tinytable. Python rounds the numbers, so both languages agree.

#' @rdname rashomon_table
#' @export
rashomon_table <- function(x, path = NULL, ..., digits = 3, caption = NULL, notes = TRUE) {
  rlang::check_installed("tinytable", "to export tables.")
  if (!inherits(x, "rashomon_summary")) {
    x <- summary(checked(x, c("rashomon_set", "rashomon_result")), ...)
  }
  text <- call_python(NULL, "table_cells", list(as.data.frame(x), attr(x, "headings"), digits))
  cells <- stats::setNames(text$cells, text$heads)
  sentences <- sub("[.]?$", ".", c(attr(x, "header"), attr(x, "notes")))
  table <- tinytable::tt(
    cells,
    caption = caption, notes = if (notes && length(sentences)) paste(sentences, collapse = " ")
  )
  table <- tinytable::style_tt(table, align = paste(ifelse(text$is_number, "r", "l"), collapse = ""))
  table <- tinytable::format_tt(table, escape = TRUE)
  if (is.null(path)) return(table)
  path <- file.path(normalizePath(dirname(path), mustWork = TRUE), basename(path))
  if (tolower(tools::file_ext(path)) == "docx") {
    # tinytable's own way to Word needs a second copy of pandoc.
    rlang::check_installed("rmarkdown", "to write Word files.")
    page <- tempfile(fileext = ".html")
    on.exit(unlink(page))
    writeLines(enc2utf8(tinytable::save_tt(table, "html")), page, useBytes = TRUE)
    rmarkdown::pandoc_convert(page, "docx", "html", path, options = "--metadata=title:")
  } else {
    tinytable::save_tt(table, path, overwrite = TRUE)
  }
  invisible(table)
}
