test_that("Python's errors and warnings are plain conditions", {
  error <- tryCatch(model_profile(rset, variables = "flor"), error = identity)
  expect_equal(class(error), c("rashomon_input_error", "rashomon_error", "error", "condition"))
  expect_match(conditionMessage(error), "^Unknown variable 'flor'. Did you mean 'floor'")
  expect_error(model_profile(rset, grid_ponts = 3), "Did you mean 'grid_points'")
  expect_error(model_profile(rset, "floor"), 'variables = "floor"')
  expect_error(rashomon_set(explainers), "test=list(X, y)", fixed = TRUE)
})

test_that("an R model's error names the model, and the set stays usable", {
  picky <- set_of_function(function(rows) {
    if (any(rows$x < 0)) stop("no negative x")
    if (any(rows$x > 9)) warning("extrapolating")
    rows$x
  }, data.frame(x = 1:9))
  expect_error(
    predict(picky, data.frame(x = -1)), "model failed to predict: no negative x",
    class = "rashomon_model_error"
  )
  caught <- tryCatch(predict(picky, data.frame(x = 10)), warning = conditionMessage)
  expect_equal(caught, "extrapolating")
  expect_equal(as.data.frame(predict(picky, data.frame(x = 4)))$estimate, 4)
})

test_that("results survive saveRDS and rashomon_save", {
  saveRDS(profile, file <- tempfile())
  expect_identical(readRDS(file), profile)
  expect_identical(rashomon_load(rashomon_save(profile, tempfile())), profile)
  expect_equal(tidy(profile)$members_low, as.data.frame(profile)$members_low)
  expect_equal(tidy(profile)$conf.low, as.data.frame(profile)$conf_low)
})

test_that("summaries and captions follow their options", {
  paper <- summary(profile, style = "paper")
  expect_equal(c(paper$RSS, paper$MWCI), c(3, mean(summary(profile)$mean_width)))
  expect_output(print(paper), "BMP: best model")
  expect_no_match(rashomon_caption(profile), "centred")
  expect_match(rashomon_caption(profile, center = TRUE, labels = c(floor = "Floor")), "centred")
})

test_that("a copy from saveRDS works after the set itself was collected", {
  saveRDS(set_of_function(function(rows) 2 * rows$x, data.frame(x = 1:9)), file <- tempfile())
  gc()
  with_epsilon(rset, 1)
  copy <- readRDS(file)
  expect_output(print(copy), "1 of 1 models")
  expect_equal(as.data.frame(predict(copy, data.frame(x = 4)))$estimate, 8)
  expect_no_match(capture.output(str(copy)), " raw ")
})

test_that("a stored model names other versions, and predictions that have changed", {
  kept <- kept_model(lm(m2.price ~ floor, train), "lm", train["floor"], TRUE)
  versions <- write_model(kept, file <- tempfile())
  expect_identical(versions, list(R = as.character(getRversion())))
  doubts <- function(versions) unlist(read_model(file, versions)$doubts)
  expect_null(doubts(versions))
  expect_match(doubts(list(R = "3.0.0", absent = "1.0")), "R 3.0.0 .*absent 1.0 \\(here: not")
  write_model(replace(kept, "expected", list(kept$expected + 1)), file)
  expect_match(doubts(versions), "predicts other values")
})
