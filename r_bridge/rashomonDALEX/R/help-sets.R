#' Explain every near-best model at once
#'
#' Many models can score almost alike and still explain the data differently. This package keeps the
#' near-best ones, the Rashomon set, and explains them together, with confidence intervals.
#'
#' 1. Read a file with [rashomon_read()], or start from a data frame.
#' 2. Make a set with [rashomon_automl()], [rashomon_fit()] or [rashomon_set()].
#' 3. Ask how the outcome depends on a variable ([model_profile()], [model_contrast()]), which
#'    variables matter ([model_parts()]), which interact ([model_interactions()]), and how well
#'    the models fit ([model_diagnostics()], [model_performance()]).
#' 4. Write the paper with [rashomon_plots], [rashomon_table()] and [rashomon_methods()].
#'
#' @section Python:
#' The statistics are computed in Python, but you need not know it or install it. The first call
#' downloads Python, Java and their libraries (about 1.4 GB on disk), and asks first in an
#' interactive session. To use a Python of your own that has `rashomon_dalex`, name it in the
#' environment variable `RETICULATE_PYTHON`. A saved result prints and plots without Python.
#'
#' @section Conditions:
#' Errors have the class `rashomon_error` and, by their cause, `rashomon_input_error`,
#' `rashomon_model_error` or `rashomon_server_error`. Warnings have the class `rashomon_warning`.
#' An interrupt stops the call and leaves every set usable.
#'
#' @references Cavus, van Rijn and Biecek (2026). \doi{10.1007/s10796-026-10698-3}
#' @importFrom rlang .data
#' @importFrom DALEX explain
#' @importFrom stats coef confint predict vcov
#' @keywords package
"_PACKAGE"

#' Read a data file
#'
#' Reads text, Excel, Parquet, Stata, SPSS, SAS and R files. Value labels become factors, declared
#' missing codes become `NA`, and variable labels become the default titles in figures.
#'
#' @param path The file.
#' @param ... Needed only where a file is ambiguous; the error then names the one to give.
#' * `delimiter`, `quote`, `decimal`: single characters.
#' * `date_format`: such as `"%d/%m/%Y"`.
#' * `sheet`: a workbook's sheet, or the object in an R file.
#' * `skip_rows`: how many rows stand above the header.
#' * `header = TRUE`, `header_rows`: whether there is a header, and how many rows it takes.
#' * `encoding`: such as `"latin1"`.
#' * `categorical`: columns to read as factors.
#' * `missing`, `not_missing`: texts that do, or do not, stand for a missing value.
#' @return A data frame.
#' @name rashomon_read
NULL

#' Train a pool of models, and keep the near-best
#'
#' `rashomon_automl()` trains about 20 models with cross-validation, ranks them on test rows, and
#' keeps those within `epsilon` of the best. `rashomon_fit()` does the same with your own learners.
#'
#' @param data A data frame.
#' @param y,formula The target: a column name, a vector, or a formula that only names columns, such
#'   as `price ~ . - id`. A formula may also come before the data.
#' @param learners One of these, or a list of them, whose names become the labels:
#' * a tidymodels workflow, a parsnip specification or a workflow set;
#' * the results of `tune_grid()` with `control_grid(save_workflow = TRUE)`, for all their candidates;
#' * an mlr3 learner, which is cloned;
#' * a `function(X, y)` that returns a fitted model, an explainer, or a `function(X)` that predicts.
#'   With weights, it must also take `weights`.
#' @param ... Named options, from the three sections below.
#' @section Options of the rows:
#' * `test`: the rows that rank the models, as a data frame with the target or as `list(X, y)`.
#' * `test_size = 0.2`: without `test`, the share of the rows to hold out.
#' * `nfolds = 5`: the number of cross-validation folds.
#' * `split_by`: a column, such as a patient's ID, whose rows stay together in the split and the
#'   folds. Intervals allow for their dependence.
#' * `weights`: a column of observation weights.
#' * `keep`: columns to use though they look like IDs.
#' * `random_state`: the seed, which repeats the run. `set.seed()` has no effect.
#' * `verbose = TRUE`: show a progress bar, except while knitting.
#' @section Options of the set:
#' * `epsilon = 0.05`: how far from the best score a member may be. `"auto"` admits every model
#'   that held-out rows cannot tell from the best.
#' * `epsilon_type = "relative"`: as a share of the best score, or `"absolute"`.
#' * `metric`: for numbers `"rmse"` (the default), `"mse"`, `"mae"`, `"r2"` or `"poisson_deviance"`.
#'   For two classes `"auc"` (the default), `"aucpr"`, `"accuracy"`, `"logloss"` or `"brier"`; for
#'   more, the last three. Or a `function(observed, predicted)` for which less is better.
#' * `task`: `"regression"` or `"classification"`. By default, numbers with more than two values
#'   are a regression.
#' * `positive_class`: the class whose probability is shown; by default the last level.
#' * `check_calibration = TRUE`: leave out models whose predictions are grossly off.
#' @section Options of rashomon_automl alone:
#' * `backend = "h2o"`: or `"fast"`, which takes seconds and needs no Java.
#' * `max_models = 20`: besides two ensembles.
#' * `max_runtime_secs`: a time limit. By default there is none.
#' * `include_algos`, `exclude_algos`: families of models, such as `"GBM"` or `"GLM"`.
#' * `max_rows`: H2O samples tables of over 50,000 training rows, unless this is `NULL`.
#' * `plan = "quick"`: or `"stock"` for H2O's own AutoML, which runs for up to 360 seconds and
#'   repeats only with `reproducible = TRUE`. Any other option of H2O's AutoML selects it too.
#' @details A learner that fails is named in a warning, and the rest go on. The summary counts any
#' test rows that a tuning run saw, as they make its candidates' scores optimistic.
#' @return A `rashomon_set`: a list with `leaderboard`, the `best` model's label, the number of
#'   members (`size`), their share of all models (`ratio`), `epsilon`, and the settings (`info`).
#'   Keep it with `saveRDS()` or [rashomon_save()].
#' @examples
#' \donttest{
#' rashomon_automl(apartments, m2.price ~ ., backend = "fast", max_models = 6, random_state = 1)
#'
#' learners <- list(
#'   linear = function(X, y) lm(y ~ ., X),
#'   quadratic = function(X, y) lm(y ~ . + I(construction.year^2), X)
#' )
#' rashomon_fit(learners, apartments, m2.price ~ ., epsilon = 2, random_state = 1)
#' }
#' @name rashomon_automl
NULL

#' Make a set from fitted models
#'
#' Ranks models that are already fitted on test rows, and keeps the near-best. Their intervals rest
#' on the test rows alone; [rashomon_fit()] uses every row.
#'
#' @param models A fitted model or a DALEX explainer, or a list of them, whose names become the
#'   labels. Models may be `lm`, `glm`, `ranger`, fitted workflows, trained mlr3 learners, and others
#'   that [DALEX::yhat()] can predict from. One that was fitted to a transformed target, gives only
#'   labels or does not name its classes needs an explainer with a `predict_function`. With more than
#'   two classes, that must give a matrix with a named column for each.
#' @param data The training rows. By default those of the first explainer.
#' @param y,formula The target, as a column name, a vector or a formula. By default the response of
#'   the first model.
#' @param ... `test`, which is required: a data frame with the target, `list(X, y)`, or `"own"` if
#'   the explainers' own data are held out. Also `weights`, the name of a column, and the options below.
#' @inheritSection rashomon_automl Options of the set
#' @inherit rashomon_automl return
#' @examples
#' \donttest{
#' models <- lapply(list(small = m2.price ~ surface + district, large = m2.price ~ .), lm, apartments)
#' rashomon_set(models, apartments, test = apartments_test, epsilon = 1)
#' }
#' @name rashomon_set
NULL

#' Inspect a set, or change its tolerance
#'
#' `with_epsilon()` gives another set over the same models, without training again.
#' `rashomon_leaderboard()` lists all models, and `rashomon_rows()` gives the rows that a verb uses.
#'
#' @param rset A set, from [rashomon_automl()], [rashomon_fit()] or [rashomon_set()].
#' @param epsilon The new tolerance, or `"auto"`.
#' @param epsilon_type `"relative"` or `"absolute"`; by default as before.
#' @param ... `data = "all"`, or `"train"` or `"test"`; `N`, the size of a sample; and its seed,
#'   `random_state = 0`.
#' @return A set or a data frame. The leaderboard has a row for each model, best first: its `label`,
#'   `model_id`, `family` and `score`, whether it is `in_set`, and any reason why it is `excluded`.
#'   `summary(rset)` adds `stability`, the share of resamples of the test rows that admit it.
#' @name with_epsilon
NULL

#' Write a methods paragraph or a report
#'
#' `rashomon_methods()` describes the rows, the split, the models, the tolerance, the estimators,
#' the seed and the versions, with references. `rashomon_report()` writes one HTML file for a
#' colleague, which works offline.
#'
#' @inheritParams with_epsilon
#' @param path The HTML file.
#' @param ... For `rashomon_methods()`, the results that the paper shows; without any, it describes
#'   the defaults. For `rashomon_report()`: `overwrite = FALSE`, `labels` as in [with_labels()], and
#'   the options of [model_profile()].
#' @return The paragraph as a string, or the path (invisibly).
#' @name rashomon_methods
NULL

#' Save a set or a result
#'
#' Writes a folder that `rashomon_load()` opens, in this and every later version. A set's folder
#' holds its rows, its ranking and its models. R models are stored with the variables that their
#' formulas and predict functions name. A set also survives `saveRDS()` and a cached knitr chunk.
#'
#' @param x A set or a result.
#' @param path The folder.
#' @param overwrite Whether to replace saved work that is there.
#' @param trust Whether to open stored R and Python models, which can run any code. Without it the
#'   tables work, as do the models of [rashomon_automl()].
#' @return The path (invisibly), or what was saved.
#' @name rashomon_save
NULL
