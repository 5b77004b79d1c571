# Results in DALEX's own classes. DALEX overlays them with rbind(), so they have
# exactly its columns, and no band.

#' @rdname as_dalex
#' @export
as_dalex <- function(x, ...) {
  # DALEX's plot methods live in these two, which it loads only when it computes.
  requireNamespace("ingredients", quietly = TRUE)
  requireNamespace("iBreakDown", quietly = TRUE)
  if (inherits(x, "rashomon_result") && is.null(x[["drawing"]])) return(as_dalex(drawable(x), ...))
  UseMethod("as_dalex")
}

#' @export
as_dalex.default <- function(x, ...) {
  fail(
    "DALEX has no counterpart of a ", class(x)[1], ". as_dalex() takes the results of ",
    "model_profile(), model_parts(), predict_profile() and predict_parts()."
  )
}

# The set's mean or each member's values, with DALEX's label for each line.
labelled_values <- function(x, members, keys) {
  table <- x$tables[[if (members) "models" else "estimates"]]
  name <- if (members) as.character(table$model) else x$drawing$main
  table$label <- joined(name, part_names(x, table, keys))
  table
}

# One of DALEX's objects holds either numeric or categorical variables.
of_one_kind <- function(table, variable_type) {
  is_level <- !is.na(table$level)
  variable_type <- variable_type %||% if (all(is_level)) "categorical" else "numerical"
  kinds <- c("numerical", "categorical")
  kept <- is_level == (one_of(variable_type, kinds, "variable_type") == "categorical")
  if (!any(kept)) fail("The profile has no ", variable_type, " variable.")
  table[kept, ]
}

#' @rdname as_dalex
#' @export
as_dalex.rashomon_profile <- function(x, members = FALSE, variable_type = NULL, ...) {
  rlang::check_dots_empty()
  table <- of_one_kind(labelled_values(x, members, c("group", "class")), variable_type)
  profiles <- data.frame(
    `_vname_` = as.character(table$variable), `_label_` = table$label,
    `_x_` = if (anyNA(table$level)) table$x else droplevels(table$level),
    `_yhat_` = table$estimate, `_ids_` = 0,
    check.names = FALSE
  )
  type <- paste0(x$info$type %||% "partial", "_dependence_explainer")
  class(profiles) <- c("aggregated_profiles_explainer", type, "data.frame")
  colour <- if (length(unique(table$label)) > 1) "_label_" else DALEX::colors_discrete_drwhy(1)
  structure(
    list(cp_profiles = NULL, agr_profiles = profiles, color = colour),
    class = "model_profile"
  )
}

#' @export
as_dalex.rashomon_importance <- function(x, members = FALSE, ...) {
  rlang::check_dots_empty()
  if (is.null(x$info[["loss"]]) || x$info$type == "conditional") {
    fail("DALEX would call this importance a loss after permutations, which it is not. Use plot().")
  }
  table <- labelled_values(x, members, "data")
  parts <- data.frame(
    variable = as.character(table$variable), permutation = 0, dropout_loss = table$estimate,
    label = table$label
  )
  structure(
    parts,
    class = c("model_parts", "feature_importance_explainer", "data.frame"),
    B = x$info$B, loss_name = x$info$loss
  )
}

#' @export
as_dalex.rashomon_contributions <- function(x, members = FALSE, ...) {
  rlang::check_dots_empty()
  table <- labelled_values(x, members, c("row", "class"))
  parts <- data.frame(
    variable = paste(table$variable, "=", table$value), contribution = table$estimate,
    variable_name = as.character(table$variable), variable_value = table$value,
    sign = sign(table$estimate), label = table$label, B = 0
  )
  structure(parts, class = c("predict_parts", "shap", "break_down_uncertainty", "data.frame"))
}

#' @export
as_dalex.rashomon_ice <- function(x, ...) {
  rlang::check_dots_empty()
  curves <- labelled_values(x, FALSE, "class")
  seen <- x$tables$observed
  seen$label <- joined(x$drawing$main, part_names(x, seen, "class"))
  rows <- seen[!duplicated(seen[c("row", "label")]), ]
  # DALEX keeps every variable in each line: at the row's own value, or at the grid's.
  wide <- function(table, on_grid) {
    columns <- lapply(stats::setNames(nm = levels(curves$variable)), function(name) {
      own <- seen[seen$variable == name, c("row", "x", "level")]
      values <- own[match(table$row, own$row), c("x", "level")]
      swept <- on_grid & table$variable == name
      values[swept, ] <- table[swept, c("x", "level")]
      if (x$info$variables[[name]]$kind == "categorical") droplevels(values$level) else values$x
    })
    list2DF(c(columns, list(
      `_yhat_` = table$estimate, `_vname_` = as.character(table$variable),
      `_ids_` = as.character(table$row), `_label_` = table$label
    )))
  }
  observations <- wide(rows, FALSE)
  observations$`_vname_` <- NULL
  structure(
    wide(curves, TRUE),
    class = c("predict_profile", "ceteris_paribus_explainer", "data.frame"),
    observations = observations
  )
}
