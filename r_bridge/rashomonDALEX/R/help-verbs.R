#' How the outcome depends on a variable
#'
#' Gives every row the same value of a variable, and averages the predictions. Done for a grid of
#' values and for each member, this gives the members' curves and their mean, the Rashomon profile.
#' Given anything but a set, this and the other verbs of DALEX call DALEX's own function.
#'
#' @param explainer A set, from [rashomon_automl()], [rashomon_fit()] or [rashomon_set()].
#' @param ... Named options. Unlike in DALEX, an unnamed one is `type`.
#' * `type = "partial"`: partial dependence. `"accumulated"` is ALE, which is safer with correlated
#'   variables; it uses bins, so it differs from DALEX's kernel version unless `span` is given.
#'   `"conditional"` is the mean prediction of the rows near each value.
#' * `variables`: by default all. `list(c("a", "b"))` gives the surface of a pair.
#' * `groups`: variables whose groups each get a curve. `list("sex", age = 50)` also cuts a number.
#' * `data = "all"`: the rows to average over; or `"train"`, `"test"` or a data frame.
#' * `N = "auto"`: how many of them to sample, usually 10,000. `NULL` takes all.
#' * `grid_points = 101`, `variable_splits_type = "uniform"` (or `"quantiles"`), `trim = 0.01`: the
#'   grid's size, its spacing, and the share of the rows that it leaves out at each end.
#' * `variable_splits`: grids of your own, as a list by variable.
#' * `span`: the width of DALEX's kernel, for `"conditional"` (0.25) and `"accumulated"`.
#' * `band = "auto"`: a confidence band where one is possible, with the models' disagreement inside
#'   it. `"total"` is the confidence band alone. `"bootstrap"` (of `B = 2000` resamples of the
#'   members), `"quantile"` and `"range"` show only the disagreement.
#' * `estimator = "rashomon"`: the members' mean, or `"corrected"` for a smoothed curve whose bias
#'   is corrected with held-out rows.
#' * `simultaneous = FALSE`: whether the confidence band holds for a whole curve at once.
#' * `level = 0.95`, `random_state = 0`, `verbose = TRUE`: the bands' level, the seed of the sample,
#'   and a progress bar.
#' @param profile A result of `model_profile()`.
#' @param reference A value by variable, as in `list(age = 40, sex = "female")`.
#' @param scale `"difference"`, `"ratio"` or `"odds_ratio"`.
#' @param simultaneous As above.
#' @param surface A profile of pairs.
#' @details A confidence band needs partial dependence, or ALE without `span`, of single variables
#' on the set's own rows. It need not be symmetric.
#'
#' `relative_to()` compares each curve with its height at a reference. `with_band()` changes a band
#' without computing it again. `interaction_only()` takes each variable's own effect out of a surface.
#' @return A [rashomon_result]. `as.data.frame()` has these columns:
#' * `variable`, and its value in `x` (numbers, and dates as days since 1970) or `level`. A surface
#'   adds `variable2`, `x2` and `level2`. `group` and `class` are there where they apply.
#' * `estimate`: the profile.
#' * `conf_low`, `conf_high`: the confidence band for the true curve, the one to quote.
#' * `members_low`, `members_high`: the models' disagreement, which is no confidence interval.
#' * `best`: the best model's curve.
#'
#' `summary()` has a row for each curve: the mean widths of the two bands (`conf_width`,
#' `mean_width`), the share of the grid where the best model is inside the second (`coverage_rate`),
#' the curve's `range` and shape (`direction`), whether all members share that shape
#' (`same_direction`), where they `differ_most`, and the p-value for a flat true curve (`p_flat`).
#' @examples
#' \donttest{
#' rset <- rashomon_automl(airquality, Ozone ~ ., backend = "fast", max_models = 6, random_state = 1)
#' profile <- model_profile(rset, variables = "Temp")
#' plot(profile) + ggplot2::theme_bw()
#' plot(relative_to(profile, list(Temp = 75)))
#' }
#' @name model_profile
NULL

#' Adjusted differences, ratios and odds ratios
#'
#' Compares the mean outcome when every row is given one value of a variable with that when every
#' row is given a reference. Held-out rows correct it for the models' bias, and give its interval.
#' It is an adjusted association, and need not be causal.
#'
#' @inheritParams with_epsilon
#' @param variables Names. By default those in `values`, or else all but the groups' own.
#' @param ... For `model_contrast()`:
#' * `values`: `list(age = c(40, 60))` is 60 against 40, and more values each stand against the
#'   first. A single level is the reference of all others. By default each level stands against the
#'   first, and a number's upper quartile against its lower.
#' * `scale = "difference"`: or `"ratio"`, or for probabilities `"odds_ratio"`.
#' * `groups`: variables whose groups each get a contrast. `list("sex", age = 50)` also cuts a number.
#' * `level = 0.95`: of the intervals.
#' * `N = "auto"`, `random_state = 0`, `verbose = TRUE`: how many rows to sample (up to 100,000),
#'   the seed of that sample, and a progress bar.
#' @param x,object A result of `model_contrast()`.
#' @param table `"estimates"`, `"differences"` between groups, or `"models"`.
#' @param parm Terms, by name or position.
#' @param level That of the result. For another, call `model_contrast()` again.
#' @return A [rashomon_result], which `plot()` draws as a forest plot. `rashomon_sentences()` gives a
#' sentence for each contrast. `tidy()` has these columns:
#' * `term`, `variable`, `reference`, `value`: what is compared, with any `group` and `class`.
#' * `estimate`, `conf.low`, `conf.high`: the contrast and its confidence limits.
#' * `std.error`: for ratios and odds ratios, of the logarithm, as are `coef()` and `vcov()`.
#' * `p.value`: two-sided, and not adjusted for multiple comparisons.
#' * `members_low`, `members_high`, `best`: the range of the models' own contrasts, and the best's.
#' * `reason`: why the rows cannot inform a contrast, whose estimate is then `NA`.
#' @examples
#' \donttest{
#' rset <- rashomon_automl(titanic_imputed, "survived", backend = "fast", max_models = 6)
#' contrast <- model_contrast(rset, values = list(age = c(20, 50)), groups = "gender")
#' rashomon_sentences(contrast)
#' tidy(contrast, "differences")
#' }
#' @name model_contrast
NULL

#' Which variables matter
#'
#' Shuffling a variable shows how much the models rely on it. `type = "conditional"` asks instead
#' whether it adds anything to the other variables, which clears a mere correlate of a cause.
#'
#' @inheritParams model_profile
#' @param ... Named options. An unnamed one is `type`.
#' * `type = "variable_importance"`: the loss after shuffling, as in DALEX. `"difference"` is its
#'   rise and `"ratio"` its ratio. `"conditional"` is the rise in squared error when a variable is
#'   redrawn given the others. `"impurity"` (the share of the trees' gain) and `"shap"` (the mean
#'   absolute SHAP value) have no intervals.
#' * `variables`: by default all. Or `variable_groups`, a named list of variables that move together.
#' * `loss_function`: a metric's name, by default the set's, or a `function(observed, predicted)`,
#'   which gets no intervals.
#' * `data = "held_out"`: the test rows, and each training row with the fold models that never saw
#'   it. `"test"` gives DALEX's numbers. Also `"train"`, `"all"`, `"both"` or a data frame.
#' * `B`: how often each variable is shuffled (10) or redrawn (5). On the held-out rows of a large
#'   table, the default falls as low as 3.
#' * `N = "auto"`: how many rows to sample, usually 10,000. `NULL` takes all.
#' * `level = 0.95`, `random_state = 0`, `verbose = TRUE`: the intervals' level, the seed, and a
#'   progress bar.
#' @return A [rashomon_result]. `as.data.frame()` has a row for each `variable`, most important first:
#' * `estimate`: the members' mean importance.
#' * `conf_low`, `conf_high`: confidence limits for that mean on new rows.
#' * `p_value`: of the one-sided test that the loss rises. `q_value`: the false discovery rate.
#' * `members_low`, `members_high`, `best`: the members' range, and the best model's value.
#' * `rank_low`, `rank_high`: the range of the members' ranks.
#'
#' For the default type the values are losses, with DALEX's rows `_full_model_` and `_baseline_`.
#' `as.data.frame(x, "increases")`, `summary()` and `plot()` show their rise.
#' @name model_parts
NULL

#' Which variables interact
#'
#' Measures how far each pair's joint effect departs from the sum of its two effects, and tests on
#' held-out rows whether the pair adds to an additive model.
#'
#' @inheritParams with_epsilon
#' @param variables Those to pair; by default all. A single name is paired with the others. Of more
#'   than ten, only the ten that interact most are paired.
#' @param ... Named options.
#' * `scale = "link"`: for classes, the log-odds. `"response"` takes the probabilities.
#' * `data = "all"`: the rows to average over; or `"train"`, `"test"` or a data frame.
#' * `N = "auto"`: how many of them to sample, by default 200 and at most 2,000.
#' * `random_state = 0`, `verbose = TRUE`: the seed, and a progress bar.
#' @return A [rashomon_result]. `as.data.frame()` has a row for each pair, strongest first:
#' * `variable`, `other`: the pair.
#' * `estimate`: the interaction's share of the predictions' variance, as a mean over the members.
#' * `h2`: Friedman's H squared, which divides by the pair's own joint effect instead.
#' * `members_low`, `members_high`, `best`: the members' range, and the best model's value.
#' * `p_value`, `q_value`: of the one-sided test, and the false discovery rate over all pairs.
#'
#' `as.data.frame(x, "variables")` has each variable's interaction with all others.
#' @references Friedman and Popescu (2008). \doi{10.1214/07-AOAS148}
#' @name model_interactions
NULL

#' How well the models fit
#'
#' `model_diagnostics()` checks the calibration and the residuals of the members and of their mean
#' prediction. `model_performance()` gives every model's scores with confidence intervals.
#'
#' @inheritParams model_profile
#' @param ... Named options.
#' * `data`: `"held_out"`, the default of `model_diagnostics()`, is the test rows and each training
#'   row with the fold models that never saw it. `"test"` is the default of `model_performance()`.
#'   Also `"train"`, `"all"` or a data frame with the target.
#' * `level = 0.95`: of the intervals.
#' * `bins`: for `model_diagnostics()`, the number of points on the curve; by default up to 10.
#' @return A [rashomon_result], whose tables `as.data.frame(x, table)` gives. Limits are in
#' `conf_low` and `conf_high`. Of `model_diagnostics()`:
#' * `"estimates"`: the calibration curve. For each `bin` of `n` rows, the mean prediction
#'   (`predicted`) and the mean outcome (`estimate`). `"models"` has each member's curve.
#' * `"calibration"`: the intercept and the slope (`term`), with the `p_value` against 0 and 1.
#' * `"residuals"`: each `row` of [rashomon_rows()], with `observed`, `predicted` and `residual`.
#'
#' Of `model_performance()`:
#' * `"estimates"`: the members' mean score for each `metric`, as in `summary(x, "set")`.
#' * `"models"`: each `model`'s score, its `family`, and whether it is `in_set`.
#' * `"epsilon"`: the smallest `epsilon` that admits each model, and the set's `size` and `ratio` there.
#' @name model_diagnostics
NULL

#' Predict and explain single rows
#'
#' `predict()` gives the members' mean prediction. `predict_profile()` shows how a row's prediction
#' changes as one variable varies, and `predict_parts()` gives its SHAP values.
#'
#' @param explainer,object A set, from [rashomon_automl()], [rashomon_fit()] or [rashomon_set()].
#' @param new_observation,newdata,data A data frame, or `"train"`, `"test"` or `"all"`.
#' @param ... For `predict_profile()`: `center = FALSE`, whether curves start at 0, and `variables`,
#'   `data` and the grid's options as in [model_profile()]. For `predict_parts()`: the rows to compare
#'   with (`data = "all"`), how many of them to sample (`N = 100`), `random_state` and `verbose`.
#' @return A [rashomon_result]. `as.data.frame()` has `row` (the row names, or positions from 1), the
#' members' mean (`estimate`), their range (`members_low`, `members_high`) and the `best` model's value.
#' * `predict()` adds, for classes, the predicted `label`, and whether members differ on it (`ambiguous`).
#' * `predict_profile()` adds `variable`, `x` and `level`.
#' * `predict_parts()` adds `variable`, its `value`, the share of the members that agree on the sign
#'   (`sign_agreement`), and any `sampling_error`.
#' @name predict_parts
NULL
