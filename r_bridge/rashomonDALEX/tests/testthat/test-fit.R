n <- 200
rows <- data.frame(
  x = runif(n), k = sample(1:60, n, TRUE), g = factor(sample(c("b", "a"), n, TRUE), c("b", "a"))
)
rows$price <- 3 * rows$x + rows$k / 20 + (rows$g == "a") + rnorm(n, sd = 0.3)
rows$sold <- factor(ifelse(rows$price + rnorm(n) > 3.5, "yes", "no"), c("yes", "no"))
prices <- rows[1:150, 1:4]
sales <- rows[1:150, -4]
held <- rows[151:200, ]
between <- transform(held[1:5, ], k = k + 0.5)

fit <- function(...) {
  rashomon_fit(..., nfolds = 2, epsilon = Inf, random_state = 1, verbose = FALSE)
}
notes <- function(rset) paste(attr(summary(rset), "notes"), collapse = " ")
expect_members <- function(rset, expected, new = between) {
  expect_setequal(rset$leaderboard$label, names(expected))
  predicted <- predict(rset, new)
  for (label in names(expected)) {
    expect_equal(member_values(predicted, label), unname(expected[[label]]), label = label)
  }
}
line <- function(X, y, weights = NULL) lm(y ~ ., X, weights = weights)
tree <- parsnip::decision_tree("regression", tree_depth = tune::tune())

test_that("every kind of learner is trained with the weights, and without split_by", {
  data <- cbind(prices, w = rep(1:3, 50), unit = rep(1:50, each = 3))
  recipe <- recipes::recipe(price ~ ., data) |> recipes::step_rm(unit) |> recipes::step_normalize(x)
  learners <- list(
    line = line, parsnip::linear_reg(), mlr3::lrn("regr.rpart"),
    recipe = workflows::workflow(recipe, parsnip::linear_reg()),
    formula = workflows::workflow(price ~ . - unit - k - g - w, parsnip::linear_reg()),
    broken = function(X, y, weights) stop("no luck"), unweighted = function(X, y) line(X, y),
    logged = function(X, y, weights) lm(log(y + 9) ~ ., X), open = tree
  )
  rset <- fit(learners, data, "price", test = cbind(held, w = 1), weights = "w", split_by = "unit")
  all <- predict(lm(price ~ x + k + g, data, weights = w), between)
  expect_members(rset, list(
    line = all, linear_reg = all, recipe = all,
    formula = predict(lm(price ~ x, data, weights = w), between),
    regr.rpart = predict(rpart::rpart(price ~ x + k + g, data, weights = w), between)
  ))
  expect_match(notes(rset), "broken failed and was left out: no luck")
  expect_match(notes(rset), "unweighted failed .*must take weights")
  expect_match(notes(rset), "logged failed .*log\\(y \\+ 9\\)")
  expect_match(notes(rset), "open failed .*no values for tree_depth")
  expect_identical(rset$info$training$split_by, "unit")
})

test_that("learners predict the named class, however the target is spelled", {
  learners <- list(
    own = function(X, y) glm(y ~ ., binomial, X), spec = parsnip::logistic_reg(),
    mlr = mlr3::lrn("classif.rpart")
  )
  yes <- 1 - predict(glm(sold ~ ., binomial, sales), between, type = "response")
  by_tree <- predict(rpart::rpart(sold ~ ., sales), between)[, "yes"]
  spellings <- list(yes = identity, True = function(y) y == "yes", `1` = function(y) +(y == "yes"))
  for (class in names(spellings)) {
    spelled <- function(data) transform(data, sold = spellings[[class]](sold))
    rset <- fit(learners, sold ~ ., spelled(sales), test = spelled(held), positive_class = class)
    expect_members(rset, list(own = yes, spec = yes, mlr = by_tree))
  }
})

test_that("a seed repeats the run, and R's own generator is left alone", {
  forest <- function(X, y) ranger::ranger(x = X, y = y, num.trees = 5, num.threads = 1)
  scores <- function(seed) {
    rashomon_fit(forest, prices, "price", test = held, nfolds = 2, random_state = seed)$leaderboard$score
  }
  before <- .Random.seed
  first <- scores(1)
  expect_identical(.Random.seed, before)
  runif(1)
  expect_identical(scores(1), first)
  expect_false(scores(2) == first)
})

test_that("a tuning run gives its candidates, and the test rows that it saw are counted", {
  set <- workflowsets::workflow_set(list(all = price ~ .), list(tree = tree, lm = parsnip::linear_reg()))
  tuned <- workflowsets::workflow_map(
    set, resamples = rsample::vfold_cv(prices, 2), grid = data.frame(tree_depth = 1:2),
    control = tune::control_grid(save_workflow = TRUE)
  )
  by_depth <- function(depth) predict(rpart::rpart(price ~ ., prices, maxdepth = depth), between)
  rset <- fit(tuned, prices, "price", test = held)
  expect_members(rset, list(
    all_tree_1 = by_depth(1), all_tree_2 = by_depth(2), all_lm = predict(lm(price ~ ., prices), between)
  ))
  expect_equal(rset$info$training$candidates$all_tree_2$tree_depth, "2")
  expect_no_match(notes(rset), "search")
  results <- tuned$result[[1]]
  expect_match(notes(fit(results, prices[1:143, ], "price", test = rows[144:200, ])), "saw 7 of the test")
  expect_match(notes(fit(results, prices, "price")), "saw 30 of the test")
  expect_identical(fit(set[2, ], prices, "price")$best, "all_lm")
  expect_error(fit(structure(results, workflow = NULL), prices, "price"), "save_workflow = TRUE")
  expect_error(fit(lm(price ~ ., prices), prices, "price"), "go to rashomon_set")
})

test_that("fitted models need no explainer, and keep their scale", {
  counts <- glm(price ~ ., gaussian("log"), prices, start = c(1, 0, 0, 0))
  forest <- ranger::ranger(price ~ ., prices, num.trees = 5)
  models <- list(
    lm(price ~ ., prices), counts, forest, given = explainer_of(lm(price ~ x, prices), prices, prices$price),
    workflow = generics::fit(workflows::workflow(price ~ ., parsnip::linear_reg()), prices),
    parsnip = generics::fit(parsnip::linear_reg(), price ~ ., prices),
    mlr = mlr3::lrn("regr.rpart")$train(mlr3::as_task_regr(prices, "price"))
  )
  linear <- predict(models[[1]], between)
  expect_members(rashomon_set(models, prices, test = held, epsilon = Inf), list(
    lm = linear, workflow = linear, parsnip = linear, given = predict(models$given, between),
    glm = predict(counts, between, type = "response"), ranger = predict(forest, between)$predictions,
    mlr = predict(rpart::rpart(price ~ ., prices), between)
  ))
})

test_that("a model of a transformed target is taken with a y on its own scale", {
  model <- lm(log(price + 9) ~ ., prices)
  rset <- rashomon_set(model, prices[1:3], log(prices$price + 9), test = list(held[1:3], log(held$price + 9)))
  expect_members(rset, list(lm = predict(model, between)))
})

test_that("fitted classifiers are matched by the names of their classes", {
  reversed <- transform(sales, sold = factor(sold, c("no", "yes")))
  models <- list(
    glm = glm(sold ~ ., binomial, sales), reversed = glm(sold ~ ., binomial, reversed),
    rpart = rpart::rpart(sold ~ ., reversed),
    ranger = ranger::ranger(sold ~ ., sales, num.trees = 20, probability = TRUE)
  )
  no <- predict(models$glm, between, type = "response")
  rset <- rashomon_set(models, sales, test = held, epsilon = Inf, check_calibration = FALSE)
  expect_members(rset, list(
    glm = no, reversed = no, rpart = predict(models$rpart, between)[, "no"],
    ranger = predict(models$ranger, between)$predictions[, "no"]
  ))
  coded <- function(data) transform(data, sold = +(sold == "yes"))[c(which.max(data$sold == "yes"), 2:50), ]
  forest <- ranger::ranger(sold ~ ., coded(sales), num.trees = 20, probability = TRUE)
  ones <- predict(forest, between)$predictions[, forest$forest$class.values == 1]
  expect_members(rashomon_set(forest, coded(sales), test = coded(held)), list(ranger = ones))
})

test_that("a model of another scale, target or unknown class is refused", {
  refused <- function(model, why, data = prices, ...) {
    expect_error(rashomon_set(model, data, ..., test = held), why, class = "rashomon_error")
  }
  refused(lm(I(price + 0.1) ~ ., prices), "fitted to I\\(price \\+ 0.1\\)")
  refused(ranger::ranger(sqrt(abs(price)) ~ ., prices, num.trees = 2), "fitted to sqrt")
  refused(lm(x ~ k, prices), "fitted to x", y = "price")
  recipe <- recipes::step_sqrt(recipes::recipe(k ~ x, prices), k, skip = TRUE)
  refused(generics::fit(workflows::workflow(recipe, parsnip::linear_reg()), prices), "its recipe changes")
  refused(ranger::ranger(sold ~ ., sales, num.trees = 2), "probability = TRUE", sales)
  refused(function(rows) rows$x, "which class", sales, y = "sold")
  refused(parsnip::linear_reg(), "rashomon_fit", y = "price")
  refused(lm(price ~ ., prices), "data =", NULL)
})

test_that("an explainer with y as 0 and 1 is ranked on a factor", {
  model <- glm(sold ~ ., binomial, sales)
  no <- predict(model, between, type = "response")
  usual <- explainer_of(model, sales[1:3], +(sales$sold == "no"), label = "glm")
  expect_members(rashomon_set(usual, test = held), list(glm = no))
  first_level <- explainer_of(
    model, sales, sales$sold == "yes", label = "glm",
    predict_function = function(model, rows) 1 - predict(model, rows, type = "response")
  )
  rset <- rashomon_set(first_level, test = held)
  expect_members(rset, list(glm = 1 - no))
  expect_equal(predict(rset, held)$info$response, "P(sold = yes)")
})
