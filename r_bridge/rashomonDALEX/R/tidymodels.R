# Workflows, workflow sets and tuning results as learners.

workflow_set_candidates <- function(set, label) {
  labels <- if (nzchar(label)) paste(label, set$wflow_id, sep = "_") else set$wflow_id
  do.call(c, lapply(seq_along(labels), function(i) {
    workflow <- workflowsets::extract_workflow(set, set$wflow_id[i])
    results <- set$result[[i]]
    if (!inherits(results, "tune_results")) return(candidates_of(workflow, labels[i]))
    tuned_candidates(results, workflow, labels[i])
  }))
}

tuned_candidates <- function(results, workflow, label) {
  names <- tune::.get_tune_parameter_names(results)
  tried <- do.call(rbind, lapply(results$.metrics, function(scores) scores[c(names, ".config")]))
  if (!length(names) || !NROW(tried)) {
    found <- candidates_of(workflow, label)
  } else {
    grid <- unique(tried[order(tried$.config, method = "radix"), names])
    found <- lapply(seq_len(nrow(grid)), function(i) {
      list(
        label = paste0(label, "_", i), learner = tune::finalize_workflow(workflow, grid[i, ]),
        parameters = lapply(grid[i, ], function(x) if (is.list(x)) deparse1(x[[1]]) else x)
      )
    })
  }
  used <- lapply(results$splits, function(split) c(split$in_id, rsample::complement(split)))
  found[[1]]$rows <- as.data.frame(results$splits[[1]]$data)[unique(unlist(used)), , drop = FALSE]
  found
}

# How many test rows are among the rows of a tuning run. `train` and `test` are list(X, y).
count_seen <- function(tuned, train, test, training) {
  with_target <- function(pair) {
    rows <- like_training(pair[[1]], training$data)
    rows[[training$target]] <- like_target(pair[[2]], training$y)
    rows
  }
  test <- with_target(test)
  shared <- intersect(names(test), names(tuned))
  keys <- function(rows) {
    texts <- lapply(rows[shared], function(x) as.character(if (is.numeric(x)) as.double(x) else x))
    do.call(paste, c(unname(texts), sep = "\r"))
  }
  if (!training$has_own_test) return(sum(keys(test) %in% keys(tuned)))
  # A test row may equal a training row by chance, so only copies beyond those count.
  counts <- function(rows) table(factor(keys(rows), unique(keys(test))))
  sum(pmin(counts(test), pmax(counts(tuned) - counts(with_target(train)), 0)))
}

train_workflow <- function(learner, rows, weights, training, task) {
  if (inherits(learner, "model_spec")) {
    formula <- stats::as.formula(call("~", as.name(training$target), quote(.)), baseenv())
    learner <- workflows::workflow(formula, parsnip::set_mode(learner, task))
  }
  if (length(open <- generics::tune_args(learner)$id)) {
    stop("it has no values for ", toString(open), ". Pass the results of tune_grid().")
  }
  if (!is.null(weights)) {
    is_counts <- inherits(column_of(training$data, training$weights), "hardhat_frequency_weights")
    as_weights <- if (is_counts) hardhat::frequency_weights else hardhat::importance_weights
    rows[[training$weights]] <- as_weights(weights)
    if (!is.null(learner$pre$actions$case_weights)) learner <- workflows::remove_case_weights(learner)
    learner <- workflows::add_case_weights(learner, !!as.name(training$weights))
  } else if (!is.null(learner$pre$actions$case_weights)) {
    stop("it has case weights. Name their column in weights =.")
  }
  left_out <- c(setdiff(names(training$data), names(rows)), training$weights)
  if (!is.null(action <- learner$pre$actions$formula)) {
    formula <- action$formula
    formula[[3]] <- without_minus(formula[[3]], left_out)
    learner <- workflows::update_formula(learner, formula, blueprint = action$blueprint)
  }
  if (!is.null(action <- learner$pre$actions$recipe)) {
    recipe <- recipe_for(action$recipe, rows, left_out, training$weights)
    learner <- workflows::update_recipe(learner, recipe, blueprint = action$blueprint)
  }
  generics::fit(learner, rows)
}

# `. - id` fails where `id` is gone already.
without_minus <- function(terms, left_out) {
  if (!rlang::is_call(terms, c("+", "-"), n = 2)) return(terms)
  terms[[2]] <- without_minus(terms[[2]], left_out)
  if (rlang::is_call(terms, "-") && rlang::is_symbol(terms[[3]], left_out)) terms[[2]] else terms
}

# The same steps and roles over `rows`, which may have weights, and lack IDs and split_by.
recipe_for <- function(recipe, rows, left_out, weights) {
  roles <- summary(recipe, original = TRUE)
  roles <- roles[!roles$variable %in% left_out, ]
  first <- !duplicated(roles$variable)
  rebuilt <- recipes::recipe(
    rows,
    vars = c(roles$variable[first], weights),
    roles = c(roles$role[first], rep("case_weights", length(weights)))
  )
  for (i in which(!first)) {
    rebuilt <- recipes::add_role(rebuilt, !!as.name(roles$variable[i]), new_role = roles$role[i])
  }
  for (part in c("steps", "requirements", "strings_as_factors")) rebuilt[[part]] <- recipe[[part]]
  for (i in which(vapply(rebuilt$steps, inherits, NA, "step_rm"))) {
    terms <- rebuilt$steps[[i]]$terms
    rebuilt$steps[[i]]$terms <- terms[!vapply(terms, rlang::as_label, "") %in% left_out]
  }
  rebuilt
}
