n <- 60
awkward <- data.frame(
  age = replace(seq(20, 79), 2, NA),
  deck = rep(c("A", NA, "", "NA"), 15),
  size = ordered(rep(c("low", "mid", "high"), 20), c("low", "mid", "high")),
  code = rep(c("01", "1", "10", "2"), each = 15),
  sparse = replace(rep(NA_real_, n), 1:3, c(0.5, 1.5, 2.5)),
  day = as.Date("2024-02-27") + 0:59,
  flag = rep(0:1, 30),
  ok = rep(c(TRUE, FALSE, NA), 20),
  constant = 1,
  empty = NA,
  id = paste0("id", 1:n)
)
score <- function(rows) {
  stopifnot(is.ordered(rows$size), is.logical(rows$ok), inherits(rows$day, "Date"))
  10 * as.integer(rows$size) + 5 * is.na(rows$deck) + 3 * (rows$deck %in% "NA") + rows$flag +
    7 * is.na(rows$age) + 2 * is.na(rows$ok) + as.numeric(rows$day - as.Date("2024-02-27")) / 10
}
awkward_set <- set_of_function(score, awkward)
curves <- model_profile(awkward_set, trim = 0)
curve <- function(name) subset(as.data.frame(curves), variable == name)

test_that("missing values of every type reach the model as missing", {
  expect_equal(as.data.frame(predict(awkward_set, awkward))$estimate, score(awkward))
  expect_equal(range(curve("age")$x), c(20, 79))
  expect_equal(curves$info$rows[[1]]$used, n)
  expect_equal(as.character(curve("deck")$level), c("", "A", "NA"))
  expect_equal(diff(curve("deck")$estimate), c(0, 3))
  expect_equal(curve("sparse")$x, c(0.5, 1.5, 2.5))
})

test_that("levels keep their order and stay text", {
  expect_equal(levels(droplevels(curve("size")$level)), c("low", "mid", "high"))
  expect_equal(diff(curve("size")$estimate), c(10, 10))
  expect_equal(as.character(curve("code")$level), c("01", "1", "10", "2"))
  as_text <- transform(awkward, size = as.character(size))[c(3, 1), ]
  expect_equal(as.data.frame(predict(awkward_set, as_text))$estimate, score(awkward)[c(3, 1)])
})

test_that("dates and groups work", {
  expect_equal(as.Date(curve("day")$x), awkward$day)
  axis <- function(name) ggplot2::get_guide_data(plot(curves, variables = name), "x")$.label
  expect_match(stats::na.omit(axis("day")), "2024$")
  expect_equal(axis("size"), c("low", "mid", "high"))
  grid <- list(day = as.Date(c("2024-03-01", "2024-03-11")))
  grouped <- as.data.frame(model_profile(awkward_set, variable_splits = grid, groups = "flag"))
  expect_equal(levels(grouped$group), c("0", "1"))
  expect_equal(diff(grouped$estimate)[c(1, 3)], c(1, 1))
})

test_that("constant and ID columns are left out with a notice", {
  expect_output(print(curves), "'constant' was left out")
  expect_output(print(curves), "'empty' was left out")
  expect_error(model_profile(awkward_set, variables = "id"), "ID", class = "rashomon_input_error")
})

test_that("any name works and comes back unchanged", {
  odd <- c("m2.price", "gr\u00f6\u00dfe (m\u00b2)", "a-b", "$ spent", "_x_", "predict", "1", "`q`")
  data <- setNames(as.data.frame(matrix(sin(1:160), 20)), odd)
  result <- model_profile(set_of_function(function(rows) 3 * rows[[odd[2]]], data), grid_points = 2)
  table <- as.data.frame(result)
  expect_identical(levels(table$variable), odd)
  expect_equal(table$estimate[3:4], 3 * table$x[3:4])
  expect_s3_class(ggplot2::ggplotGrob(plot(result)), "gtable")
})

test_that("two-valued targets are binary, and the class is named", {
  data <- data.frame(x = seq(0.05, 0.95, length.out = 20))
  high <- data$x > 0.5
  targets <- list(
    `1` = as.integer(high), True = high, yes = ifelse(high, "yes", "no"), `2` = high + 1,
    Bad = factor(ifelse(high, "Bad", "Good"), c("Good", "Bad"))
  )
  for (class in names(targets)) {
    binary <- set_of_function(function(rows) rows$x, data, targets[[class]])
    expect_equal(predict(binary, data)$info$response, sprintf("P(y = %s)", class))
  }
  expect_error(
    set_of_function(function(rows) rows$x, data, targets$yes, positive_class = "maybe"),
    "'no', 'yes'"
  )
  counts <- set_of_function(function(rows) 3 + 6 * rows$x, data, c(NA, rep(3:9, length.out = 19)))
  expect_equal(counts$info$task, "regression")
  expect_output(print(counts), "missing target: 1")
  expect_error(
    rashomon_automl(data.frame(x = 1:70, y = 3:9), "y", task = "classification", positive_class = 2),
    "classes are '3', '4', '5'"
  )
})

test_that("row names and a subclass of data frame change nothing", {
  named <- structure(awkward, row.names = paste0("r", n:1), class = c("tbl", "data.frame"))
  again <- model_profile(set_of_function(score, named), trim = 0)
  expect_identical(as.data.frame(again), as.data.frame(curves))
})

test_that("each model gets its columns by name", {
  data <- data.frame(a = 1:20, b = (20:1)^2)
  f <- function(model, rows) 2 * rows$a + rows$b
  both <- lapply(list(ab = data, ba = data[2:1]), explainer_of, model = list(), y = f(NULL, data),
                 predict_function = f)
  moved <- rashomon_set(both, test = list(data[2:1] + 1, f(NULL, data + 1)))
  expect_equal(moved$leaderboard$score, c(0, 0))
})

test_that("many levels are cut to the most frequent, unless variable_splits says which", {
  data <- data.frame(town = rep(sprintf("t%04d", 1:2000), 2))
  towns <- set_of_function(function(rows) as.numeric(substring(rows$town, 2)), data)
  expect_output(print(model_profile(towns, N = 5)), "2,000 levels")
  asked <- model_profile(towns, N = 5, variable_splits = list(town = "t1999"))
  expect_equal(as.data.frame(asked)$estimate, 1999)
})

test_that("unusable columns and formulas are refused by name", {
  expect_error(rashomon_automl(cbind(train, train["floor"]), "m2.price"), "'floor'")
  expect_error(rashomon_automl(transform(train, floor = Inf), "m2.price"), "'floor' holds inf")
  expect_error(rashomon_automl(transform(train, z = 1i), "m2.price"), "Column 'z'")
  expect_error(rashomon_automl(train, m2.price ~ log(surface)), "only name columns")
  expect_error(rashomon_automl(log(m2.price) ~ ., train), "one column on its left")
  expect_error(rashomon_automl(train, m2.price ~ flor), "'flor'")
  expect_error(rashomon_automl(train), "Name the target")
  expect_error(rashomon_automl(train, m2.price ~ ., weights = train$floor), "name of a column")
  logged <- explainer_of(lm(log(m2.price) ~ ., train), y = log(train$m2.price))
  expect_error(rashomon_set(logged, test = test), "test = list(X, y)", fixed = TRUE)
})

survey <- data.frame(
  answer = haven::labelled_spss(
    rep(c(1, 2, 5, 99), 15), c(no = 1, maybe = 2, yes = 5, refused = 99), na_values = 99
  ),
  age = haven::labelled_spss(c(-8, 20 + (1:59 * 7) %% 40), c(unknown = -8), na_range = c(-9, -1)),
  ends = haven::labelled(rep(1:5, 12), c(never = 1L, always = 5L)),
  sex = haven::labelled(rep(c("f", "m", "m"), 20), c(woman = "f", man = "m"))
)
survey_score <- function(rows) {
  for (name in names(survey)) stopifnot(identical(attributes(rows[[name]]), attributes(survey[[name]])))
  codes <- lapply(rows, function(column) as.vector(haven::zap_labels(column)))
  with(codes, ifelse(is.na(answer), -3, answer) + ifelse(is.na(age), 7, age) + ends + (sex == "m"))
}

test_that("labelled codes are categories, missing codes are missing, and models get codes", {
  labelled <- set_of_function(survey_score, survey)
  table <- as.data.frame(model_profile(labelled, trim = 0))
  answer <- subset(table, variable == "answer")
  expect_equal(as.character(answer$level), c("no", "maybe", "yes"))
  expect_equal(diff(answer$estimate), c(1, 3))
  expect_equal(range(subset(table, variable == "age")$x), c(20, 59))
  expect_equal(subset(table, variable == "ends")$x, 1:5)
  expect_equal(as.character(subset(table, variable == "sex")$level), c("woman", "man"))
  expect_equal(as.data.frame(predict(labelled, survey))$estimate, survey_score(survey))
  # Alone, this row's `ends` has a label; and bare codes name the same levels.
  for (row in list(survey[5, ], haven::zap_labels(survey[5, ]))) {
    expect_equal(as.data.frame(predict(labelled, row))$estimate, survey_score(survey)[5])
  }
})

test_that("a labelled target has named classes, and its missing codes are left out", {
  data <- data.frame(x = seq(0.05, 0.95, length.out = 20))
  y <- haven::labelled_spss(c(9, 1 + (data$x[-1] > 0.5)), c(no = 1, yes = 2), na_values = 9)
  binary <- set_of_function(function(rows) rows$x, data, y)
  expect_equal(predict(binary, data)$info$response, "P(y = yes)")
  expect_output(print(binary), "missing target: 1")
  scale <- haven::labelled(ceiling(3 * data$x), c(low = 1, mid = 2, high = 3))
  expect_equal(set_of_function(function(rows) 3 * rows$x, data, scale)$info$task, "regression")
})

test_that("censored outcomes are refused in one line", {
  outcome <- structure(cbind(time = train$surface, status = 1), type = "right", class = "Surv")
  with_outcome <- replace(train, "outcome", list(outcome))
  refused <- function(call) expect_error(call, "^Censored outcomes .* not supported")
  refused(rashomon_automl(train, Surv(surface, floor > 3) ~ .))
  refused(rashomon_automl(train, as.formula("survival::Surv(surface, floor > 3) ~ .")))
  refused(rashomon_automl(train, outcome))
  refused(rashomon_automl(with_outcome, "outcome"))
  refused(rashomon_automl(with_outcome, outcome ~ .))
  refused(rashomon_set(explainers, test = list(train, outcome)))
  refused(rashomon_set(replace(explainers$linear, "y", list(outcome)), test = "own"))
})

test_that("test rows that overlap the training rows are refused", {
  expect_error(rashomon_set(explainers, test = rbind(test, train[1:50, ])), "same rows")
  expect_error(rashomon_automl(train, "m2.price", test = train[200:1, ]), "same rows")
})

test_that("keep names a column that counts the rows", {
  years <- data.frame(year = 1901:2000, y = sin(1:100))
  expect_error(rashomon_automl(years, y ~ year), "counts the rows")
  # The metric is checked after the columns, and before any training.
  expect_error(rashomon_automl(years, y ~ year, keep = "year", metric = "none"), "metric")
})
