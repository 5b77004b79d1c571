# Making, keeping and describing Rashomon sets.

#' @rdname rashomon_automl
#' @export
rashomon_automl <- function(data, y = formula, ..., formula = NULL) {
  if (is.null(y)) fail("Name the target, as in rashomon_automl(data, y = price ~ .).")
  if (inherits(data, "formula")) return(rashomon_automl(y, data, ...))
  options <- set_options(...)
  table <- labelled_table(data, y, unlist(options[c("split_by", "weights", "keep")]))
  call_python(NULL, "automl", c(unname(table), options))
}

#' @rdname rashomon_set
#' @export
rashomon_set <- function(models, data = NULL, y = formula, ..., formula = NULL) {
  force(models)
  options <- set_options(...)
  models <- as_list(models)
  table <- if (is.null(data)) list(y = y) else labelled_table(data, y, options[["weights"]])
  keep_random_seed()
  target <- if (rlang::is_string(table$y)) table$y else target_name(models, table$data)
  if (is.null(table$y) && target %in% names(table$data)) table$y <- target
  test <- options[["test"]]
  if (is.null(table$y) && is.data.frame(test) && !as_utf8(target) %in% as_utf8(names(test))) {
    fail(
      "test has no column '", target, "'. Name the target with y =, or pass test = list(X, y), ",
      "with y on the scale of the explainers' y."
    )
  }
  labels <- rlang::names2(models)
  is_explainer <- vapply(models, inherits, NA, "explainer")
  classes <- named_classes(table, test, target)
  models[is_explainer] <- lapply(models[is_explainer], with_named_classes, classes, target)
  if (!all(is_explainer)) training <- training_rows(table, models[is_explainer], target)
  lent <- lapply(seq_along(models), function(i) {
    if (is_explainer[i]) return(lend_explainer(models[[i]], labels[i], target))
    label <- if (nzchar(labels[i])) labels[i] else model_family(models[[i]])
    inputs <- !as_utf8(names(training$data)) %in% as_utf8(c(target, options[["weights"]]))
    lent <- lend_fitted(models[[i]], label, training$data, inputs, training$y)
    stats::setNames(list(lent), label)
  })
  call_python(NULL, "RashomonSet", c(list(lent), table, options))
}

# Most models are lists too, but have a class.
as_list <- function(x) if (is.list(x) && (!is.object(x) || inherits(x, "list"))) x else list(x)

# The rows and the target that bare models are checked against.
training_rows <- function(table, explainers, target) {
  first <- if (is.null(table$data) && length(explainers)) explainers[[1]]
  data <- table$data %||% first$data
  if (is.null(data)) fail("Pass the rows that the models were fitted on as data =.")
  data <- as.data.frame(data)
  y <- if (length(table$y) > 1) table$y else first$y %||% column_of(data, target)
  if (is.null(y)) fail("data has no column '", target, "'. Name the target with y =.")
  list(data = data, y = y)
}

column_of <- function(data, name) as.list(data)[match(as_utf8(name), as_utf8(names(data)))][[1]]

set_options <- function(...) {
  options <- with_losses(list(...))
  for (name in intersect(c("weights", "split_by"), names(options))) {
    if (length(options[[name]]) > 1) {
      fail(name, " takes the name of a column. Add the values to data, and pass that name.")
    }
  }
  options
}

# `keep` names columns that must stay though a formula does not name them.
labelled_table <- function(data, y, keep) {
  if (is.matrix(data)) data <- as.data.frame(data)
  if (!is.data.frame(data)) fail("data must be a data frame, not of class ", class(data)[1], ".")
  is_surv <- vapply(c(list(y), data), inherits, NA, "Surv")
  if (!inherits(y, "formula")) {
    if (any(is_surv)) fail(CENSORED)
    return(list(data = data, y = y))
  }
  if (any(c("Surv", names(which(is_surv))) %in% all.names(y[[2]]))) fail(CENSORED)
  if (length(y) != 3 || !is.name(y[[2]])) {
    fail("The formula needs one column on its left, as in price ~ . Transform the column first.")
  }
  terms <- stats::terms(y, data = data)
  parts <- as.list(attr(terms, "variables"))[-1]
  predictors <- lapply(attr(terms, "term.labels"), str2lang)
  if (!all(vapply(c(parts, predictors), is.name, NA))) {
    fail(
      "The formula may only name columns, joined by + and -. ",
      "The models find interactions themselves; add other terms as columns."
    )
  }
  name <- function(symbols) as_utf8(vapply(symbols, as.character, ""))
  known <- as_utf8(names(data))
  if (length(absent <- setdiff(name(parts), known))) {
    fail("The formula names '", absent[1], "', which is not a column of data.")
  }
  used <- known %in% c(name(c(y[[2]], predictors)), as_utf8(keep))
  columns <- structure(as.list(data)[used], class = "data.frame", row.names = seq_len(nrow(data)))
  list(data = columns, y = name(list(y[[2]])))
}

# Loss functions take (observed, predicted), as DALEX's do.
with_losses <- function(options) {
  for (name in intersect(names(options), c("metric", "loss_function"))) {
    if (is.function(options[[name]])) options[[name]] <- as_loss(options[[name]])
  }
  options
}

as_loss <- function(f) {
  # Python's test of the direction uses inexact predictions, which this one always scores as 0.
  if (identical(attr(f, "loss_name"), "Accuracy")) {
    fail("A loss must fall as a model improves, but loss_accuracy rises. Pass \"accuracy\".")
  }
  # With several classes, Python counts the columns of `predicted` from 0.
  loss <- function(observed, predicted, ...) f(observed + is.matrix(predicted), predicted, ...)
  structure(
    loss,
    loss_name = attr(f, "loss_name"), takes_weights = "sample_weight" %in% names(formals(f))
  )
}

#' @rdname with_epsilon
#' @export
with_epsilon <- function(rset, epsilon, epsilon_type = NULL) {
  call_python(checked(rset), "with_epsilon", list(epsilon, epsilon_type), backup_in(rset))
}

#' @rdname rashomon_read
#' @export
rashomon_read <- function(path, ...) {
  found <- call_python(NULL, "read_with_labels", list(path.expand(path), ...))
  for (name in names(found$labels)) attr(found$data[[name]], "label") <- found$labels[[name]]
  found$data
}

#' @rdname rashomon_methods
#' @export
rashomon_methods <- function(rset, ...) call_python(checked(rset), "methods", unname(list(...)))

#' @rdname with_epsilon
#' @export
rashomon_leaderboard <- function(rset) checked(rset)$leaderboard

#' @rdname with_epsilon
#' @export
rashomon_rows <- function(rset, ...) call_python(checked(rset), "rows", list(...))

#' @rdname rashomon_methods
#' @export
rashomon_report <- function(rset, path, ...) {
  invisible(call_python(checked(rset), "report", with_groups(as_options(path.expand(path), ...))))
}

#' @rdname rashomon_save
#' @export
rashomon_save <- function(x, path, overwrite = FALSE) {
  x <- checked(x, c("rashomon_set", "rashomon_result"))
  invisible(call_python(x, "save", list(path.expand(path), overwrite = overwrite)))
}

#' @rdname rashomon_save
#' @export
rashomon_load <- function(path, trust = FALSE) {
  if (!rlang::is_bool(trust)) fail("trust must be TRUE or FALSE.")
  path <- path.expand(path)
  call_python(NULL, "load", list(path, trust = trust), backup_of_folder(path, trust))
}

checked <- function(x, classes = "rashomon_set") {
  if (inherits(x, classes)) return(x)
  fail("Expected a ", paste(classes, collapse = " or "), ", not a ", class(x)[1], ".")
}

#' @export
as.data.frame.rashomon_set <- function(x, row.names = NULL, optional = FALSE, ...) x$leaderboard

#' @export
tidy.rashomon_set <- function(x, ...) x$leaderboard
