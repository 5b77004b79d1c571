# Fitted models without an explainer. Their class and scale are known for certain, or refused.

OWN_EXPLAINER <- "Wrap it in DALEX::explain() with a predict_function"

# `y` is the target of the rows in `data`.
lend_fitted <- function(model, label, data, is_predictor, y) {
  refuse_unfitted(model, label)
  response <- checked_response(model, label, data, y)
  levels <- if (!is.numeric(response) || is_zero_one(response)) levels(factor(response))
  kept <- kept_model(taking_fractions(model), label, data, is_predictor, levels = levels)
  if (is.null(kept$classes) && !is.numeric(response)) {
    kept$classes <- if (is.logical(response)) c("FALSE", "TRUE") else binomial_classes(model)
    if (length(kept$classes) != 2) {
      fail(
        label, " does not say which class it gives the probability of. ", OWN_EXPLAINER,
        " that returns a column for each class, under its name."
      )
    }
  }
  lend_model(kept, class_spelling(y))
}

is_zero_one <- function(y) setequal(y[!is.na(y)], 0:1)

class_spelling <- function(y) {
  if (!is.logical(y)) return(identity)
  function(classes) c("False", "True")[1 + classes %in% c("TRUE", "1")]
}

refuse_unfitted <- function(model, label) {
  is_unfitted <- inherits(model, c("model_spec", "workflow_set", "tune_results")) ||
    (inherits(model, "workflow") && !workflows::is_trained_workflow(model)) ||
    (inherits(model, "Learner") && is.null(model$model))
  if (is_unfitted) fail(label, " is not a fitted model. Train it with rashomon_fit().")
}

# The left side of the model's formula, or NULL if it does not say.
response_of <- function(model) {
  if (inherits(model, "Learner")) return(as_name(model$state$train_task$target_names))
  if (inherits(model, "workflow")) {
    outcomes <- model$pre$mold$blueprint$ptypes$outcomes
    formula <- model$pre$actions$formula$formula %||% model$fit$actions$model$formula
    return(if (length(formula) == 3) formula[[2]] else as_name(names(outcomes)))
  }
  if (inherits(model, "model_fit")) {
    terms <- model$preproc$terms
    if (length(terms) == 3) return(terms[[2]])
    return(response_of(model$fit) %||% as_name(model$preproc$y_var))
  }
  formula <- formula_of(model)
  if (length(formula) == 3) return(formula[[2]])
  if (inherits(model, "ranger")) as_name(model$dependent.variable.name)
}

formula_of <- function(model) {
  is_formula <- function(x) rlang::is_call(x, "~", n = 2)
  or_null(stats::formula(model)) %||% Find(is_formula, as.list(or_null(stats::getCall(model))))
}

or_null <- function(value) tryCatch(suppressWarnings(value), error = function(error) NULL)

as_name <- function(text) if (rlang::is_string(text)) as.name(text)

# What the model was fitted to, which must be the target, though perhaps as a factor.
checked_response <- function(model, label, data, y) {
  if (inherits(y, "haven_labelled")) y <- present_codes(y)
  response <- response_of(model)
  own <- if (is.call(response)) {
    home <- or_null(environment(formula_of(model))) %||% baseenv()
    or_null(eval(response, utils::modifyList(list(y = y), as.list(data)), home)) %||%
      or_null(stats::model.frame(model)[[1]])
  } else {
    (if (is.name(response)) column_of(data, as.character(response))) %||% y
  }
  if (inherits(own, "haven_labelled")) own <- present_codes(own)
  refuse_censored(own)
  is_same <- identical(as.character(own), as.character(y)) ||
    isTRUE(all.equal(as.vector(own), as.vector(y)))
  if (!is_same || recipe_changes_outcome(model, y)) {
    fitted_to <- if (is_same) "an outcome that its recipe changes" else deparse1(response)
    fail(
      label, " was fitted to ", fitted_to, ", and not to the target. ", OWN_EXPLAINER,
      " that transforms back, or make that outcome a column and the target."
    )
  }
  own
}

recipe_changes_outcome <- function(model, y) {
  if (!inherits(model, "workflow") || is.null(model$pre$actions$recipe)) return(FALSE)
  outcomes <- workflows::extract_mold(model)$outcomes
  steps <- workflows::extract_recipe(model)$steps
  touched <- unlist(lapply(steps, function(step) or_null(tidy(step))[["terms"]]))
  is_touched <- any(names(outcomes) %in% touched) || !length(touched)
  length(steps) > 0 && is_touched && !all(as.character(outcomes[[1]]) %in% as.character(y))
}

family_of <- function(model) {
  family <- or_null(stats::family(model))
  if (inherits(family, "family")) family$family
}

# A binomial model predicts the second level of the factor that it was fitted to.
binomial_classes <- function(model) {
  if (!any(family_of(model) %in% c("binomial", "quasibinomial"))) return(NULL)
  levels(or_null(stats::model.frame(model))[[1]])
}

# A profile's grid has points between whole numbers, which tidymodels and mlr3 would refuse or
# round for a column that was integer in training.
taking_fractions <- function(model) {
  if (inherits(model, "workflow")) {
    types <- model$pre$mold$blueprint$ptypes$predictors
    types[] <- lapply(types, function(x) if (is.integer(x) && !is.object(x)) double() else x)
    model$pre$mold$blueprint$ptypes$predictors <- types
  } else if (inherits(model, "Learner")) {
    model <- model$clone(deep = TRUE)
    task <- model$state$train_task$clone(deep = TRUE)
    types <- task$col_info
    types$type[types$type == "integer" & types$id %in% task$feature_names] <- "numeric"
    task$col_info <- types
    model$state$train_task <- task
    if (!is.null(model$state$data_prototype)) model$state$data_prototype <- NULL
    if ("prob" %in% model$predict_types) model$predict_type <- "prob"
  }
  model
}

# Numbers on the response's scale, or a column of probabilities for each class, under its name.
predict_fitted <- function(model, rows, levels) {
  if (inherits(model, c("workflow", "model_fit"))) return(predict_tidymodels(model, rows))
  if (inherits(model, "Learner")) {
    is_class <- model$task_type == "classif"
    if (is_class && model$predict_type != "prob") stop("it gives no probabilities.")
    prediction <- model$predict_newdata(rows)
    return(if (is_class) prediction$prob else prediction$response)
  }
  if (inherits(model, "ranger")) {
    if (model$treetype == "Classification") stop("it gives labels. Fit it with probability = TRUE.")
    predictions <- stats::predict(model, rows, verbose = FALSE)$predictions
    if (is.matrix(predictions) && is.null(colnames(predictions))) {
      colnames(predictions) <- model$forest$class.values
    }
    return(predictions)
  }
  if (!is.null(family_of(model))) return(stats::predict(model, rows, type = "response"))
  if (is.function(model)) return(model(rows))
  # DALEX would take the second column of two, whichever class that is.
  attr(model, "predict_function_target_column") <- levels
  predictions <- DALEX::yhat(model, rows)
  if (is.data.frame(predictions)) predictions <- as.matrix(predictions)
  is_by_class <- length(levels) > 1 && length(predictions) == nrow(rows) * length(levels)
  if (is_by_class) matrix(predictions, nrow(rows), dimnames = list(NULL, levels)) else predictions
}

predict_tidymodels <- function(model, rows) {
  if (parsnip::extract_spec_parsnip(model)$mode != "classification") {
    return(stats::predict(model, rows, type = "numeric")$.pred)
  }
  predictions <- as.matrix(stats::predict(model, rows, type = "prob"))
  colnames(predictions) <- sub("^[.]pred_", "", colnames(predictions))
  predictions
}

model_family <- function(model) {
  if (inherits(model, "Learner")) return(model$id)
  if (inherits(model, c("workflow", "model_fit"))) model <- parsnip::extract_spec_parsnip(model)
  attr(model, "rashomon_family") %||% class(model)[1]
}

# The packages that a wrapper's engine needs.
declared_packages <- function(model) {
  if (inherits(model, "Learner")) return(c("mlr3", model$packages))
  if (isS4(model)) return(attr(class(model), "package"))
  if (inherits(model, c("workflow", "model_fit"))) or_null(generics::required_pkgs(model))
}
