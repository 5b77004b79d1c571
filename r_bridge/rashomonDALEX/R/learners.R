# The user's learners, trained by Python on shared folds.

#' @rdname rashomon_automl
#' @export
rashomon_fit <- function(learners, data, y = formula, ..., formula = NULL) {
  if (is.null(y)) fail("Name the target, as in rashomon_fit(learners, data, y = price ~ .).")
  if (inherits(data, "formula")) return(rashomon_fit(learners, y, data, ...))
  learners <- as_list(learners)
  options <- set_options(...)
  table <- labelled_table(data, y, unlist(options[c("split_by", "weights", "keep")]))
  keep_random_seed()
  target <- if (rlang::is_string(table$y)) table$y else target_name(list(), data)
  training <- list(
    data = as.data.frame(data), target = target, weights = options[["weights"]],
    y = if (rlang::is_string(table$y)) column_of(table$data, target) else table$y,
    has_own_test = !is.null(options[["test"]])
  )
  found <- do.call(c, unname(Map(candidates_of, learners, rlang::names2(learners))))
  tasks <- unique(unlist(lapply(found, function(one) task_of(one$learner))))
  if (length(tasks) == 1) options$task <- options[["task"]] %||% tasks
  call_python(NULL, "fit", c(list(lapply(found, lend_learner, training)), unname(table), options))
}

# A list with the `label` and `learner` of each; from a tuning run, also `parameters` and `rows`.
candidates_of <- function(x, label) {
  named <- function(default) if (nzchar(label)) label else default
  if (inherits(x, "workflow_set")) return(workflow_set_candidates(x, label))
  if (inherits(x, "tune_results")) {
    workflow <- attr(x, "workflow") %||% fail(
      "These tuning results do not hold their workflow. Tune with control = ",
      "control_grid(save_workflow = TRUE), or pass workflows from finalize_workflow()."
    )
    return(tuned_candidates(x, workflow, named(model_family(workflow))))
  }
  if (!is.function(x) && !inherits(x, c("workflow", "model_spec", "Learner"))) {
    fail(
      named(class(x)[1]), " cannot be trained: a learner is a workflow, a parsnip specification, ",
      "a workflow set, tuning results, an mlr3 learner or a function(X, y). ",
      "Models that are fitted already go to rashomon_set()."
    )
  }
  list(list(label = named(model_family(x)), learner = x))
}

task_of <- function(learner) {
  if (is.function(learner)) return(NULL)
  if (inherits(learner, "Learner")) {
    return(switch(learner$task_type, classif = "classification", regr = "regression"))
  }
  if (inherits(learner, "workflow")) learner <- parsnip::extract_spec_parsnip(learner)
  intersect(learner$mode, c("classification", "regression"))
}

lend_learner <- function(candidate, training) {
  fit <- function(x, y, weights, seed) {
    is_classification <- !is.double(y)
    x <- like_training(x, training$data)
    y <- like_target(y, training$y)
    set.seed(seed)
    model <- train_learner(candidate$learner, x, y, weights, training, is_classification)
    is_predictor <- rep(TRUE, ncol(x))
    if (inherits(model, "explainer")) {
      return(lend_model(kept_explainer(model, x, is_predictor, "it"), class_spelling(y)))
    }
    if (!is.function(candidate$learner)) {
      x[[training$target]] <- y
      is_predictor <- c(is_predictor, FALSE)
    }
    lend_fitted(model, "it", x, is_predictor, y)
  }
  fields <- list(
    label = candidate$label, fit = fit, parameters = candidate$parameters,
    count_seen = if (!is.null(candidate$rows)) {
      function(train, test) count_seen(candidate$rows, train, test, training)
    }
  )
  lend(fields, "r_learner")
}

like_training <- function(rows, data) {
  own <- as.list(data)[match(as_utf8(names(rows)), as_utf8(names(data)))]
  list2DF(Map(function(own, values) like_column(values, own), own, rows))
}

# The target as the user spelled it, but text becomes a factor, as R's models need.
like_target <- function(y, own) {
  if (inherits(own, "haven_labelled")) return(y)
  if (is.logical(own)) return(y == 1)
  if (is.numeric(own)) return(like_column(if (is.factor(y)) as.double(levels(y))[y] else y, own))
  if (is.double(y)) return(y)
  if (is.logical(y)) y <- c("False", "True")[y + 1]
  like_column(y, droplevels(as.factor(own)))
}

train_learner <- function(learner, x, y, weights, training, is_classification) {
  if (is.function(learner)) {
    if (is.null(weights)) return(learner(x, y))
    name <- intersect(c("weights", "sample_weight"), names(formals(learner)))
    if (!length(name)) stop("with weights, a function must take weights =")
    if (name[1] == "weights") return(learner(x, y, weights = weights))
    return(learner(x, y, sample_weight = weights))
  }
  task <- c(task_of(learner), if (is_classification) "classification" else "regression")[1]
  if (task == "classification" && !is_classification) {
    stop("it is for classification, and '", training$target, "' is not; see task =")
  }
  x[[training$target]] <- if (task == "classification") as.factor(y) else y
  trainer <- if (inherits(learner, "Learner")) train_mlr3 else train_workflow
  trainer(learner, x, weights, training, task)
}

train_mlr3 <- function(learner, rows, weights, training, task) {
  learner <- learner$clone(deep = TRUE)
  if ("prob" %in% learner$predict_types) learner$predict_type <- "prob"
  if (!is.null(weights)) rows[[training$weights]] <- weights
  as_task <- if (task == "classification") mlr3::as_task_classif else mlr3::as_task_regr
  task <- as_task(rows, target = training$target, id = "rashomon")
  if (!is.null(weights)) task$set_col_roles(training$weights, "weights_learner")
  learner$train(task)
}
