# DALEX explainers, described so that Python can ask them for predictions.

lend_explainer <- function(explainer, label, target) {
  if (!nzchar(label)) label <- explainer$label
  if (is.null(explainer$data)) {
    fail("The explainer ", label, " has no data. Pass data = to DALEX::explain().")
  }
  if (inherits(explainer$y, "Surv")) fail(CENSORED)
  data <- as.data.frame(explainer$data)
  # R users often leave the target in an explainer's data, where it is no predictor.
  is_predictor <- as_utf8(names(data)) != as_utf8(target)
  kept <- kept_explainer(explainer, data, is_predictor, label)
  y <- explainer$y
  # One prediction for more than two labelled codes: the model takes them for numbers.
  if (inherits(y, "haven_labelled") && ncol(kept$expected) == 1) {
    if (nlevels(factor(present_codes(y))) > 2) y <- present_codes(y)
  }
  fields <- list(
    label = label, model = lend_model(kept), data = data[is_predictor],
    y = if (!is.null(y)) stats::setNames(data.frame(y), target),
    weights = if (!is.null(explainer$weights)) data.frame(weights = explainer$weights)
  )
  lend(fields, "r_explainer")
}

kept_explainer <- function(explainer, data, is_predictor, label) {
  kept <- kept_model(
    explainer$model, label, data, is_predictor,
    predict_function = explainer$predict_function, takes_matrix = is.matrix(explainer$data)
  )
  kept$classes <- kept$classes %||% explainer$named_classes %||% binary_classes(explainer)
  kept
}

# The two classes of the training or test rows, if they have names of their own.
named_classes <- function(table, test, target) {
  test_y <- if (is.data.frame(test)) column_of(test, target) else if (is.list(test)) test[2][[1]]
  y <- if (length(table$y) > 1) table$y else column_of(table$data, target) %||% test_y
  classes <- if (is.factor(y) || is.character(y)) levels(factor(y))
  if (length(classes) == 2 && !setequal(classes, 0:1)) classes
}

# DALEX wants y as 0 and 1, where the data has a factor. 1 is the class that it stands beside in
# the explainer's own rows, or else the second level. Ranking checks that on the test rows.
with_named_classes <- function(explainer, classes, target) {
  y <- explainer$y
  is_coded <- (is.numeric(y) || is.logical(y)) && !is.object(y) && all(y %in% c(0, 1, NA))
  if (is.null(classes) || !is_coded) return(explainer)
  beside <- as.character(column_of(as.data.frame(explainer$data), target))
  if (length(beside) && all(beside[y %in% 1] %in% c(classes[1], NA))) classes <- rev(classes)
  explainer$y <- factor(classes[y + 1], classes)
  explainer$named_classes <- classes
  explainer
}

column_classes <- function(predictions, label) {
  colnames(predictions) %||% fail(
    label, " predicts ", ncol(predictions), " columns without names. ",
    "Give it a predict_function that names each column after its class."
  )
}

# The two classes, the predicted one last; NULL where the explainer does not say which that is.
binary_classes <- function(explainer) {
  classes <- if (is.factor(explainer$y)) levels(droplevels(explainer$y))
  is_dalexs_own <- identical(environment(explainer$predict_function), asNamespace("DALEX"))
  if (length(classes) != 2 || !is_dalexs_own) return(NULL)
  column <- attr(explainer$model, "predict_function_target_column") %||% 2
  # DALEX's function for glm ignores the target column.
  if (inherits(explainer$model, "glm")) column <- 2
  predicted <- if (is.character(column)) column else classes[column]
  if (predicted %in% classes) c(setdiff(classes, predicted), predicted)
}

# Some models read a factor's codes, so its levels must be in their original order.
like_column <- function(values, own) {
  if (inherits(own, "haven_labelled")) return(like_labelled(values, own))
  if (is.factor(own)) {
    values <- as.factor(values)
    known <- as_utf8(levels(own))
    new <- setdiff(as_utf8(levels(droplevels(values))), known)
    codes <- match(as_utf8(levels(values)), c(known, new))[as.integer(values)]
    return(structure(codes, levels = c(levels(own), new), class = class(own)))
  }
  if (is.character(own)) return(as.character(values))
  if (is.logical(own)) return(as.logical(values))
  if (inherits(own, "integer64") && !inherits(values, "integer64")) {
    return(replace(own[rep(1, length(values))], seq_along(values), values))
  }
  is_whole <- is.integer(own) && is.double(values) && !is.object(values) &&
    all(values == round(values) & abs(values) <= .Machine$integer.max, na.rm = TRUE)
  if (is_whole) as.integer(values) else values
}

like_labelled <- function(values, own) {
  if (is.factor(values)) {
    labels <- value_labels(own)
    known <- match(as_utf8(levels(values)), names(labels))
    values <- ifelse(is.na(known), levels(values), labels[known])[as.integer(values)]
  }
  attributes(values) <- NULL
  if (!is.character(own)) values <- as.double(values)
  if (is.integer(own) && all(values == round(values), na.rm = TRUE)) values <- as.integer(values)
  attributes(values) <- attributes(own)[names(attributes(own)) != "names"]
  values
}

# The target's name: from a model's formula, or a column that holds the explainer's y.
target_name <- function(models, data) {
  for (one in models) {
    explainer <- if (inherits(one, "explainer")) one
    response <- response_of(if (is.null(explainer)) one else explainer$model)
    if (is.name(response)) return(as.character(response))
    if (is.null(explainer) && length(all.vars(response)) == 1) return(all.vars(response))
    if (is.null(explainer)) next
    copies <- names(Filter(function(x) identical(x, explainer$y), as.data.frame(explainer$data)))
    if (length(copies) && ignores(explainer, copies[1])) return(copies[1])
  }
  explainers <- Filter(function(one) inherits(one, "explainer"), models)
  taken <- c(names(data), unlist(lapply(explainers, function(one) colnames(one$data))))
  utils::tail(make.unique(c(unique(taken), "y")), 1)
}

ignores <- function(explainer, name) {
  rows <- changed <- utils::head(explainer$data, 50)
  changed[, name] <- rev(as.data.frame(rows)[[name]])
  identical(stats::predict(explainer, rows), stats::predict(explainer, changed))
}
