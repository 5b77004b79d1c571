trial_of <- function(seed) {
  set.seed(seed)
  rows <- data.frame(age = sample(20:79, 400, TRUE), arm = factor(sample(letters[1:3], 400, TRUE)))
  rows$dose <- runif(400) + 3 * rbinom(400, 1, 0.5)
  cbind(rows, y = 10 + rows$age / 10 + as.integer(rows$arm) + rnorm(400))
}
set_of <- function(trial) {
  learners <- list(line = function(X, y) lm(y ~ ., X), blind = function(X, y) lm(y ~ age + arm, X))
  rashomon_fit(learners, trial, y ~ ., nfolds = 2, epsilon = 1, random_state = 1, verbose = FALSE)
}
fitted_set <- set_of(trial_of(1))
drawn <- function(plot, geom) {
  ggplot2::ggplot_build(plot)$data[vapply(plot$layers, function(l) inherits(l$geom, geom), NA)]
}

test_that("confint and vcov agree with lm, on average over data sets", {
  gaps <- vapply(1:4, function(seed) {
    contrast <- model_contrast(set_of(trial_of(seed)), "arm", level = 0.9, verbose = FALSE)
    model <- lm(y ~ ., trial_of(seed))
    terms <- c("armb", "armc")
    c(
      limits = mean(abs(confint(contrast) - confint(model, terms, 0.9))),
      covariance = mean(abs(vcov(contrast) / vcov(model)[terms, terms] - 1))
    )
  }, numeric(2))
  expect_lt(mean(gaps["limits", ]), 0.05)
  expect_lt(mean(gaps["covariance", ]), 0.25)
})

test_that("tidy, confint and vcov name the same terms, and survive saving", {
  contrast <- model_contrast(fitted_set, "arm", level = 0.9, verbose = FALSE)
  expect_equal(dimnames(confint(contrast)), list(c("arm: b vs a", "arm: c vs a"), c("5 %", "95 %")))
  table <- tidy(contrast)
  expect_equal(table$std.error^2, unname(diag(vcov(contrast))))
  expect_equal(confint(contrast, table$term[2])[, 1], table$conf.low[2])
  expect_error(confint(contrast, level = 0.95), "Pass level = 0.95", class = "rashomon_error")
  expect_output(print(contrast), "<0.001")
  expect_match(rashomon_sentences(contrast)[1], "higher for arm = b than for a \\(90% CI")
  path <- rashomon_save(contrast, tempfile())
  expect_equal(vcov(rashomon_load(path)), vcov(contrast))
})

test_that("a forest plot of ratios has a log axis, and each number beside its interval", {
  contrast <- model_contrast(
    fitted_set, values = list(arm = "c", dose = c(0.5, 2)), groups = c(age = 50), scale = "ratio",
    verbose = FALSE
  )
  table <- tidy(contrast)
  expect_equal(levels(table$group), c("age < 50", "age \u2265 50"))
  expect_equal(exp(unname(coef(contrast))), table$estimate)
  expect_equal(names(coef(contrast))[1], "log(arm: a vs c (age < 50))")
  expect_equal(nrow(tidy(contrast, "differences")), 3)
  figure <- plot(contrast)
  lines <- drawn(figure, "GeomLinerange")[[1]]
  expect_equal(10^lines$xmin, table$conf.low[1:4])
  numbers <- ggplot2::get_guide_data(figure, "y.sec")
  beside <- vapply(lines$y, function(y) numbers$.label[which.min(abs(numbers$.value - y))], "")
  expect_equal(as.numeric(sub(" .*", "", beside)), table$estimate[1:4], tolerance = 0.002)
  expect_equal(sum(numbers$.label == "no estimate"), 2)
})

test_that("a relative profile has a reference line, and no line across its gaps", {
  profile <- model_profile(
    fitted_set, variables = "dose", groups = list("arm", age = 50), estimator = "corrected",
    verbose = FALSE
  )
  expect_equal(nlevels(tidy(profile)$group), 6)
  expect_true(all(tidy(with_band(profile, TRUE))$conf.high > tidy(profile)$conf.high))
  relative <- relative_to(profile, c(dose = 0.5), "ratio")
  figure <- plot(relative)
  expect_equal(drawn(figure, "GeomHline")[[1]]$yintercept, log10(1))
  line <- drawn(figure, "GeomLine")[[1]]
  expect_equal(sort(10^line$y), sort(tidy(relative)$estimate))
  expect_true(all(is.na(line$y[abs(line$x - 2) < 0.2])) && anyNA(line$y))
  expect_equal(figure$labels$x, "dose (reference: 0.5)")
  expect_error(plot(relative, profile), "same references")
})
