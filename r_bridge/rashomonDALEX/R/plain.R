# R values reduced to the few shapes that Python reads. Base R only: the rpy2
# bridge sources this file by itself.

to_bytes <- function(x) serialize(x, NULL, xdr = FALSE, version = 2)

# `on_function` says what stands for a function.
plain <- function(x, on_function = NULL) {
  if (is.null(x) || inherits(x, "already_plain")) return(x$value)
  if (is.function(x) && !is.null(on_function)) return(on_function(x))
  if (is.data.frame(x)) return(plain_frame(x))
  refuse_censored(x)
  if (inherits(x, "rashomon_set")) return(structure(list(key = set_key(x)), class = "set_key"))
  if (inherits(x, "rashomon_result")) {
    fields <- plain(unclass(x)[c("kind", "tables", "info_json")])
    return(structure(fields, class = "rashomon_result"))
  }
  if (is.list(x) && !inherits(x, "POSIXlt")) return(plain_list(x, on_function))
  if (is.matrix(x)) return(structure(plain_column(c(x), "A matrix"), dim = dim(x)))
  plain_column(x, "An argument")
}

# A set that was read from a file gets a new key, in the guard that its copies share.
set_key <- function(rset) attr(rset, "guard")$key

# Marks a value that `plain` must pass as it is.
already_plain <- function(value) structure(list(value = value), class = "already_plain")

plain_list <- function(x, on_function) {
  items <- lapply(unname(x), plain, on_function)
  if (is.null(names(x))) return(items)
  if (!all(nzchar(names(x))) || anyDuplicated(names(x))) {
    stop("A list needs a different name for each item, or no names.", call. = FALSE)
  }
  structure(items, names = as_utf8(names(x)))
}

plain_frame <- function(x) {
  columns <- lapply(seq_along(x), function(j) {
    plain_column(x[[j]], sprintf("Column '%s'", names(x)[j]))
  })
  has_row_names <- .row_names_info(x) > 0
  structure(
    columns,
    names = as_utf8(names(x)), class = "data.frame", n_rows = nrow(x),
    variable_labels = as_utf8(vapply(x, variable_label, "")),
    row_names = if (has_row_names) plain_column(attr(x, "row.names"), "The row names")
  )
}

# As haven, Hmisc and the package labelled set it.
variable_label <- function(x) {
  label <- attr(x, "label", exact = TRUE)
  if (is.character(label) && length(label) == 1 && !is.na(label)) label else ""
}

plain_column <- function(x, what) {
  refuse_censored(x)
  if (inherits(x, "haven_labelled")) return(plain_labelled(x, what))
  if (inherits(x, "POSIXlt")) x <- as.POSIXct(x)
  is_vector <- typeof(x) %in% c("logical", "integer", "double", "character")
  if (!is_vector || NCOL(x) != 1) {
    stop(
      what, " is of class ", class(x)[1], ", which cannot be passed to Python. ",
      "Use numbers, text, logicals, factors or dates.",
      call. = FALSE
    )
  }
  if (is.factor(x)) return(plain_factor(x))
  if (inherits(x, "Date")) return(structure(as.double(x), class = "Date"))
  if (inherits(x, "difftime")) return(structure(as.double(x, units = "secs"), class = "difftime"))
  if (inherits(x, "POSIXct")) {
    zone <- time_zone(x)
    return(structure(as.double(x), class = "POSIXct", tzone = zone, naive = attr(x, "naive")))
  }
  is_integer64 <- inherits(x, "integer64")
  if (!is.null(attributes(x))) attributes(x) <- NULL
  if (is_integer64) return(structure(x, class = "integer64"))
  if (!is.character(x)) return(x)
  distinct <- unique(x)
  distinct <- distinct[!is.na(distinct)]
  structure(match(x, distinct, nomatch = 0L), distinct = as_utf8(distinct))
}

plain_factor <- function(x) {
  # addNA() makes a level of NA, which pandas cannot hold: it becomes missing.
  if (anyNA(levels(x))) x <- factor(x, levels(x), ordered = is.ordered(x))
  structure(
    as.integer(x),
    levels = as_utf8(levels(x)), class = c(if (is.ordered(x)) "ordered", "factor")
  )
}

CENSORED <- "Censored outcomes (Surv) are not supported: the target must be one column."

refuse_censored <- function(x) if (inherits(x, "Surv")) stop(CENSORED, call. = FALSE)

# haven's columns from SPSS, Stata and SAS, read by their attributes so that haven is not needed.
# They are categories if every value has a label: an age with a label for 99 alone is a number.
plain_labelled <- function(x, what) {
  codes <- present_codes(x)
  labels <- value_labels(x)
  if (!length(labels) || !all(codes %in% c(labels, NA))) return(plain_column(codes, what))
  structure(
    match(codes, labels),
    levels = names(labels), class = "factor", codes = plain_column(unname(labels), what)
  )
}

# Bare `codes`, with NA for those that `x` declares missing.
present_codes <- function(x, codes = x) {
  attributes(codes) <- NULL
  range <- attr(x, "na_range")
  is_missing <- codes %in% attr(x, "na_values")
  if (!is.null(range)) is_missing <- is_missing | (codes >= range[1] & codes <= range[2])
  replace(codes, which(is_missing), NA)
}

# The codes that are not missing, in order, each under a name of its own.
value_labels <- function(x) {
  labels <- attr(x, "labels", exact = TRUE)
  if (!length(labels)) return(NULL)
  labels <- sort(labels[!is.na(present_codes(x, labels))], method = "radix")
  texts <- as_utf8(names(labels))
  is_unclear <- texts %in% c("", texts[duplicated(texts)])
  texts[is_unclear] <- trimws(sprintf("%s (%s)", texts, labels))[is_unclear]
  structure(labels, names = texts)
}

time_zone <- function(x) {
  zone <- attr(x, "tzone")[1]
  if (is.null(zone) || !nzchar(zone)) zone <- Sys.getenv("TZ")
  if (!nzchar(zone)) zone <- suppressWarnings(Sys.timezone())
  if (is.na(zone)) "UTC" else zone
}

as_utf8 <- function(text) {
  text <- as.character(text)
  # In the C locale enc2utf8() would write the bytes of UTF-8 text as "<c3><b6>".
  if (Sys.getlocale("LC_CTYPE") %in% c("C", "POSIX")) {
    unmarked <- Encoding(text) == "unknown" & validUTF8(text)
    text[unmarked] <- iconv(text[unmarked], "UTF-8", "UTF-8")
  }
  text <- enc2utf8(text)
  if (!all(validUTF8(text))) {
    stop("Some text is not valid UTF-8. Declare its encoding with Encoding().", call. = FALSE)
  }
  text
}
