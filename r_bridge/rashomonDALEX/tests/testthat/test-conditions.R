test_that("Python's errors and warnings are plain conditions", {
  error <- tryCatch(model_profile(rset, variables = "flor"), error = identity)
  expect_equal(class(error), c("rashomon_input_error", "rashomon_error", "error", "condition"))
  expect_match(conditionMessage(error), "^Unknown variable 'flor'. Did you mean 'floor'")
  expect_error(model_profile(rset, grid_ponts = 3), "Did you mean 'grid_points'")
  expect_error(model_profile(rset, "floor"), 'variables = "floor"')
  expect_error(model_profile(rset, band = "total"), "Train with rashomon_automl")
  expect_error(model_profile(rset, simultaneous = TRUE), "simultaneous=TRUE needs")
  expect_warning(rashomon_save(rset, tempfile()), "Only H2O models", class = "rashomon_warning")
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
  expect_false(any(startsWith(names(tidy(profile)), "conf")))
})

test_that("summaries and captions follow their options", {
  paper <- summary(profile, style = "paper")
  expect_equal(c(paper$RSS, paper$MWCI), c(3, mean(summary(profile)$mean_width)))
  expect_output(print(paper), "BMP: best model")
  expect_no_match(rashomon_caption(profile), "centred")
  expect_match(rashomon_caption(profile, center = TRUE, labels = c(floor = "Floor")), "centred")
})

test_that("a collected set frees its models, and a copy from saveRDS says so", {
  saveRDS(set_of_function(function(rows) rows$x, data.frame(x = 1:9)), file <- tempfile())
  gc()
  with_epsilon(rset, 1)
  expect_output(print(readRDS(file)), "1 of 1 models")
  expect_error(model_profile(readRDS(file)), "rashomon_save")
})
