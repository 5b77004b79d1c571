test_that("a function that rises as a model improves is refused", {
  r2 <- function(observed, predicted) 1 - mean((observed - predicted)^2) / var(observed)
  expect_error(rashomon_set(explainers, test = test, metric = r2), "must fall")
  expect_error(model_parts(rset, loss_function = r2), "must fall")
  expect_error(model_parts(rset, loss_function = DALEX::loss_accuracy), "must fall")
})

test_that("DALEX's loss for two classes is accepted", {
  rows <- DALEX::titanic_imputed
  model <- explainer_of(glm(survived ~ gender, binomial, rows), rows, rows$survived)
  ranked <- rashomon_set(model, test = "own", metric = DALEX::loss_one_minus_auc)
  expect_true(ranked$info$beats_null)
  expect_identical(ranked$leaderboard$excluded, NA_character_)
})
