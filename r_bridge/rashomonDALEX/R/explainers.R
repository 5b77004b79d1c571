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
  predict <- function(rows) {
    predictions <- stats::predict(explainer, like_own_data(rows, data, is_predictor, explainer))
    if (is.data.frame(predictions)) predictions <- as.matrix(predictions)
    if (!is.numeric(predictions)) {
      stop("it predicts ", class(predictions)[1], " values, not numbers or probabilities.")
    }
    if (is.matrix(predictions)) predictions else matrix(predictions)
  }
  sample <- tryCatch(predict(utils::head(data[is_predictor], 2)), error = function(error) {
    fail(label, " failed to predict: ", conditionMessage(error), type = "ModelError")
  })
  classes <- if (ncol(sample) > 1) column_classes(sample, label) else binary_classes(explainer)
  by_class <- function(rows) {
    predictions <- predict(rows)
    if (ncol(sample) == 1) return(cbind(1 - predictions, predictions))
    predictions[, classes, drop = FALSE]
  }
  y <- explainer$y
  # One prediction for more than two labelled codes: the model takes them for numbers.
  if (inherits(y, "haven_labelled") && ncol(sample) == 1) {
    if (nlevels(factor(present_codes(y))) > 2) y <- present_codes(y)
  }
  fields <- list(
    label = label, family = model_family(explainer$model), data = data[is_predictor],
    y = if (!is.null(y)) stats::setNames(data.frame(y), target),
    weights = if (!is.null(explainer$weights)) data.frame(weights = explainer$weights),
    classes = classes, predict = if (is.null(classes)) predict else by_class
  )
  already_plain(structure(plain(fields, on_function = lend_function), class = "r_explainer"))
}

model_family <- function(model) attr(model, "rashomon_family") %||% class(model)[1]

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

# Rows from Python in the explainer's own columns and types. Some models read a
# factor's codes, so its levels must be in their original order.
like_own_data <- function(rows, data, is_predictor, explainer) {
  columns <- as.list(data)
  columns[!is_predictor] <- lapply(columns[!is_predictor], function(x) rep(x[1], nrow(rows)))
  columns[is_predictor] <- Map(like_column, rows, columns[is_predictor])
  rows <- list2DF(columns)
  if (is.matrix(explainer$data)) as.matrix(rows) else rows
}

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
  values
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
target_name <- function(explainers) {
  for (explainer in explainers) {
    formula <- tryCatch(stats::formula(explainer$model), error = function(error) NULL)
    if (length(formula) == 3 && is.name(formula[[2]])) return(as.character(formula[[2]]))
    if (inherits(explainer$model, "ranger") && length(explainer$model$dependent.variable.name)) {
      return(explainer$model$dependent.variable.name)
    }
    copies <- names(Filter(function(x) identical(x, explainer$y), as.data.frame(explainer$data)))
    if (length(copies) && ignores(explainer, copies[1])) return(copies[1])
  }
  taken <- unlist(lapply(explainers, function(explainer) colnames(explainer$data)))
  utils::tail(make.unique(c(unique(taken), "y")), 1)
}

ignores <- function(explainer, name) {
  rows <- changed <- utils::head(explainer$data, 50)
  changed[, name] <- rev(as.data.frame(rows)[[name]])
  identical(stats::predict(explainer, rows), stats::predict(explainer, changed))
}
