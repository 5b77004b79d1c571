test_that("members' curves equal DALEX's own on the same rows and grid", {
  splits <- list(surface = c(25, 60.5, 140), district = factor(levels(train$district)))
  for (variable in names(splits)) {
    ours <- model_profile(rset, data = "train", N = NULL, variable_splits = splits[variable])
    for (label in names(explainers)) {
      theirs <- DALEX::model_profile(
        explainers[[label]], variable,
        N = NULL, variable_splits = splits[variable], center = FALSE,
        variable_type = if (variable == "district") "categorical" else "numerical"
      )$agr_profiles
      expect_equal(member_values(ours, label), theirs$`_yhat_`, tolerance = 1e-12)
    }
  }
})

test_that("the leaderboard and predictions are those of R's models", {
  board <- rashomon_leaderboard(rset)
  predictions <- sapply(explainers, predict, test)
  rmse <- sort(sqrt(colMeans((predictions - test$m2.price)^2)))
  expect_equal(setNames(board$score, board$label), rmse, tolerance = 1e-12)
  expect_equal(board$family[board$label == "forest"], "ranger")
  expect_equal(with_epsilon(rset, 0)$size, 1)
  predicted <- as.data.frame(predict(rset, test))
  expect_equal(predicted$estimate, unname(rowMeans(predictions)), tolerance = 1e-12)
  expect_equal(as.character(predicted$row), rownames(test))
  expect_equal(as.data.frame(predict(rset, "test"))$row, 1:100)
  expect_equal(as.data.frame(predict(rset, data = train[1:3, ]))$row, 1:3)
})

test_that("SHAP values and single curves of a linear model follow its slope", {
  slope <- coef(explainers$linear$model)[["surface"]]
  parts <- predict_parts(rset, test[1, ], data = train[1:5, ])
  is_surface <- as.data.frame(parts)$variable == "surface"
  expected <- slope * (test$surface[1] - mean(train$surface[1:5]))
  expect_equal(member_values(parts, "linear")[is_surface], expected)
  curve <- predict_profile(rset, test[1, ], variable_splits = list(surface = c(30, 40)))
  expect_equal(diff(member_values(curve, "linear")), 10 * slope)
})

test_that("DALEX's loss functions work", {
  own <- model_parts(rset, loss_function = DALEX::loss_root_mean_square, B = 1)
  named <- as.data.frame(model_parts(rset, B = 1))
  expect_equal(as.data.frame(own), named[names(as.data.frame(own))])
  expect_error(rashomon_set(explainers, test = test, metric = DALEX::loss_accuracy), "must fall")
})

test_that("the verbs still take a single explainer", {
  expect_s3_class(model_profile(explainers$linear, "floor", N = 5), "model_profile")
  linear <- DALEX::explain(explainers$linear$model, train, train$m2.price, verbose = FALSE)
  expect_equal(model_performance(linear), DALEX::model_performance(linear))
})

test_that("DALEX draws converted results over its own", {
  set.seed(1)
  drawn <- function(plot) ggplot2::layer_data(plot)
  native <- DALEX::model_profile(explainers$linear, "surface", N = 5, grid_points = 4)
  ours <- as_dalex(model_profile(rset, variables = "surface", N = 5, grid_points = 3))
  overlay <- suppressWarnings(plot(ours, native))
  expect_setequal(drawn(overlay)$y, c(ours$agr_profiles$`_yhat_`, native$agr_profiles$`_yhat_`))
  expect_equal(nrow(as_dalex(profile, TRUE, "categorical")$agr_profiles), 30)

  parts <- model_parts(rset, B = 1)
  both <- suppressWarnings(plot(as_dalex(parts), DALEX::model_parts(explainers$linear, B = 1)))
  expect_setequal(both$data$label, c("Mean of 3 models", "linear"))

  single <- as_dalex(predict_profile(rset, test[1, ], grid_points = 3))
  expect_equal(attr(single, "observations")$surface, test$surface[1])
  expect_s3_class(suppressWarnings(plot(single)), "ggplot")
  shap <- predict_parts(rset, test[1, ], N = 3)
  expect_setequal(plot(as_dalex(shap))$data$contribution, as.data.frame(shap)$estimate)
})

test_that("classes are matched by name, not by place", {
  set.seed(1)
  fit <- ranger::ranger(Species ~ ., iris, probability = TRUE, num.trees = 5, num.threads = 1)
  reversed <- function(model, rows) predict(model, rows)$predictions[, 3:1]
  flowers <- rashomon_set(
    explainer_of(fit, iris, iris$Species, predict_function = reversed),
    test = "own",
    metric = function(observed, predicted) mean(max.col(predicted, "first") != observed)
  )
  own <- predict(fit, iris)$predictions
  expect_equal(flowers$leaderboard$score, mean(max.col(own, "first") != as.integer(iris$Species)))
  predicted <- as.data.frame(predict(flowers, iris))
  expect_equal(predicted$estimate[predicted$class == "setosa"], own[, "setosa"])
})

test_that("a weak model of the other class is refused", {
  coins <- data.frame(x = sin(1:60), side = factor(rep(c("heads", "tails"), 30)))
  weak <- explainer_of(glm(side ~ x, binomial, coins), coins, coins$side)
  expect_equal(predict(rashomon_set(weak, test = "own"), coins)$info$response, "P(side = tails)")
  expect_error(rashomon_set(weak, test = "own", positive_class = "heads"), "other class")
})

test_that("an explainer's own rows keep their weights", {
  model <- explainers$linear$model
  weighted <- DALEX::explain(model, test, test$m2.price, weights = test$floor, verbose = FALSE)
  errors <- predict(model, test) - test$m2.price
  score <- rashomon_leaderboard(rashomon_set(weighted, test = "own"))$score
  expect_equal(score, sqrt(weighted.mean(errors^2, test$floor)))
})
