# DALEX's verbs are not generic, so these stand in front of them and pass on all
# that is not a set. DESCRIPTION depends on DALEX, which keeps it behind them on
# the search path whichever package the user attaches first.

#' @rdname model_profile
#' @export
model_profile <- function(explainer, ...) UseMethod("model_profile")
#' @rdname model_parts
#' @export
model_parts <- function(explainer, ...) UseMethod("model_parts")
#' @rdname model_diagnostics
#' @export
model_performance <- function(explainer, ...) UseMethod("model_performance")
#' @rdname model_diagnostics
#' @export
model_diagnostics <- function(explainer, ...) UseMethod("model_diagnostics")
#' @rdname predict_parts
#' @export
predict_profile <- function(explainer, ...) UseMethod("predict_profile")
#' @rdname predict_parts
#' @export
predict_parts <- function(explainer, ...) UseMethod("predict_parts")

#' @export
model_profile.default <- function(explainer, ...) DALEX::model_profile(explainer, ...)
#' @export
model_parts.default <- function(explainer, ...) DALEX::model_parts(explainer, ...)
#' @export
model_performance.default <- function(explainer, ...) DALEX::model_performance(explainer, ...)
#' @export
model_diagnostics.default <- function(explainer, ...) DALEX::model_diagnostics(explainer, ...)
#' @export
predict_profile.default <- function(explainer, ...) DALEX::predict_profile(explainer, ...)
#' @export
predict_parts.default <- function(explainer, ...) DALEX::predict_parts(explainer, ...)

#' @export
model_profile.rashomon_set <- function(explainer, ...) {
  options <- list(...)
  unnamed <- unlist(options[!nzchar(rlang::names2(options))])
  if (!all(unnamed %in% c("partial", "accumulated", "conditional"))) {
    fail(
      "The second argument is type: \"partial\", \"accumulated\" or \"conditional\". ",
      "Name the others, as in variables = ", deparse(unnamed[[1]]), "."
    )
  }
  count_from_one(call_python(explainer, "model_profile", with_groups(options)))
}

# list("sex", age = 50) and c(age = 50) become Python's ["sex", {"age": 50}] and [{"age": 50}].
with_groups <- function(options) {
  groups <- options[["groups"]]
  is_cut <- nzchar(rlang::names2(groups))
  if (!any(is_cut) || (is.character(groups) && all(is_cut))) return(options)
  groups <- as.list(groups)
  options$groups <- lapply(seq_along(groups), function(i) if (is_cut[i]) groups[i] else groups[[i]])
  options
}

#' @export
model_parts.rashomon_set <- function(explainer, ...) {
  count_from_one(call_python(explainer, "model_parts", with_losses(list(...))))
}

#' @export
model_performance.rashomon_set <- function(explainer, ...) {
  call_python(explainer, "model_performance", list(...))
}

#' @export
model_diagnostics.rashomon_set <- function(explainer, ...) {
  count_from_one(call_python(explainer, "model_diagnostics", list(...)))
}

#' @rdname model_interactions
#' @export
model_interactions <- function(rset, variables = NULL, ...) {
  call_python(checked(rset), "model_interactions", list(variables, ...))
}

#' @rdname model_profile
#' @export
interaction_only <- function(surface) {
  call_python(checked(surface, "rashomon_surface"), "interaction_only")
}

#' @rdname predict_parts
#' @export
predict_profile.rashomon_set <- function(explainer, new_observation, ...) {
  on_rows(explainer, "predict_profile", new_observation, list(...))
}

#' @rdname predict_parts
#' @export
predict_parts.rashomon_set <- function(explainer, new_observation, ...) {
  on_rows(explainer, "predict_parts", new_observation, list(...))
}

#' @rdname predict_parts
#' @export
predict.rashomon_set <- function(object, newdata = data, ..., data) {
  on_rows(object, "predict", newdata, list(...))
}

on_rows <- function(rset, verb, rows, options) {
  if (is.matrix(rows)) rows <- as.data.frame(rows)
  result <- call_python(rset, verb, c(list(rows), options))
  if (is.data.frame(rows)) result else count_from_one(result)
}

# Rows without names are positions, which Python counts from 0.
count_from_one <- function(result) {
  shift <- function(table) {
    if ("row" %in% names(table)) table$row <- table$row + 1L
    table
  }
  result$tables <- lapply(result$tables, shift)
  result$summary <- shift(result$summary)
  result
}

#' @rdname rashomon_disagreement
#' @export
rashomon_disagreement <- function(profile, ...) {
  call_python(checked(profile, "rashomon_profile"), "disagreement", list(...))
}

#' @rdname rashomon_disagreement
#' @export
rashomon_distance <- function(profile, truth) {
  call_python(checked(profile, "rashomon_profile"), "distance_to", list(as_truth(truth)))
}

# A named vector gives the truth by level.
as_truth <- function(truth) {
  lapply(truth, function(curve) if (is.null(names(curve))) curve else as.list(curve))
}
