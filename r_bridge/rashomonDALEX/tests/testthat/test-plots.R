layers_of <- function(plot, geom) {
  built <- ggplot2::ggplot_build(plot)$data
  built[vapply(plot$layers, function(layer) inherits(layer$geom, geom), NA)]
}
legend_of <- function(plot, aesthetic) {
  gsub("\n", " ", as.vector(ggplot2::get_guide_data(plot, aesthetic)$.label))
}

test_that("a profile draws its table, with levels and numbers on their own axes", {
  figure <- plot(profile, variables = c("surface", "district"))
  surface <- subset(as.data.frame(profile), variable == "surface")
  district <- subset(as.data.frame(profile), variable == "district")
  lines <- layers_of(figure, "GeomLine")
  expect_equal(lines[[1]][c("x", "y")], surface[c("x", "estimate")], ignore_attr = TRUE)
  expect_equal(lines[[2]]$y, surface$best)
  with_band <- function(rows) rows[!is.na(rows$conf_low), ]
  ribbons <- layers_of(figure, "GeomRibbon")
  expect_equal(ribbons[[1]]$ymax, with_band(surface)$conf_high)
  expect_equal(ribbons[[2]]$ymax, with_band(surface)$members_high)
  boxes <- layers_of(figure, "GeomRect")
  expect_equal(boxes[[1]]$ymin, with_band(district)$conf_low)
  expect_equal(boxes[[2]]$ymin, with_band(district)$members_low)
  points <- layers_of(figure, "GeomPoint")[[1]]
  axis <- ggplot2::get_guide_data(figure, "x", panel = 2)
  expect_equal(axis$.label[match(points$x, axis$.value)], as.character(district$level))
  expect_equal(points$y, district$estimate)
  expect_equal(figure$labels$y, "Predicted m2.price")
  expect_equal(legend_of(figure, "fill"), c(
    "Pointwise 95% confidence band for the true curve",
    "Models' disagreement (bootstrap band for the mean of 3 models)"
  ))
})

test_that("the rug is taller where values repeat", {
  tied <- set_of_function(function(rows) rows$x, data.frame(x = c(1, 2, rep(3, 8))))
  rugs <- Filter(function(layer) inherits(layer$geom, "GeomRug"), plot(model_profile(tied))$layers)
  height_at <- function(x) {
    as.numeric(Find(function(layer) x %in% layer$data$x, rugs)$geom_params$length)
  }
  expect_equal(height_at(1), height_at(2))
  expect_gt(height_at(3), 2 * height_at(1))
})

test_that("overlays are named by all that differs, and one model has no band", {
  other <- model_profile(rset, "accumulated", variables = "floor", data = "test")
  expect_equal(
    legend_of(plot(profile, other), "colour")[1:2],
    c("Partial dependence, training and test rows", "Accumulated local effects, test rows")
  )
  alone <- plot(model_profile(with_epsilon(rset, 0), variables = "floor", N = 5, band = "range"))
  expect_length(layers_of(alone, "GeomRibbon"), 0)
})

test_that("a plot takes more layers, and centres its truth with its curves", {
  figure <- autoplot(profile, variables = "floor", center = TRUE, truth = list(floor = identity)) +
    ggplot2::geom_vline(xintercept = 3) + ggplot2::theme_bw()
  lines <- layers_of(figure, "GeomLine")
  floors <- subset(as.data.frame(profile), variable == "floor")
  expect_equal(lines[[1]]$y, floors$estimate - mean(floors$estimate))
  expect_equal(lines[[3]]$y, floors$x - mean(floors$x))
  expect_equal(layers_of(figure, "GeomVline")[[1]]$xintercept, 3)
  expect_error(plot(profile, colour = "red"), "Unknown option colour")
  expect_error(plot(predict_profile(rset, test[1, ], variables = "floor"), center = TRUE), "pass")
})

test_that("the other results draw their estimates", {
  drawn <- list(
    list(model_parts(rset, type = "shap", N = 2), "GeomPoint", "x"),
    list(predict_parts(rset, test[1:2, ], N = 3), "GeomPoint", "x"),
    list(predict(rset, test[1:3, ]), "GeomPoint", "x"),
    list(predict(rset, test), "GeomLine", "y"),
    list(predict_profile(rset, test[1:2, ], variables = "floor"), "GeomLine", "y")
  )
  for (case in drawn) {
    expect_no_warning(values <- layers_of(plot(case[[1]]), case[[2]])[[1]][[case[[3]]]])
    expect_equal(sort(values), sort(as.data.frame(case[[1]])$estimate))
  }
  performance <- layers_of(plot(model_performance(rset), metrics = "rmse"), "GeomPoint")[[1]]
  expect_equal(performance$x, rset$leaderboard$score)
  surface <- model_profile(rset, variables = list(c("floor", "district")), N = 3)
  expect_match(rashomon_caption(surface), "Colours show the mean of 3 models.", fixed = TRUE)
  expect_match(rashomon_caption(model_performance(rset)), "^Scores of all models[.]")
  cells <- layers_of(plot(surface), "GeomRect")[[1]]
  expect_equal((cells$xmin + cells$xmax) / 2, as.data.frame(surface)$x)
  expect_equal(nrow(layers_of(plot(rashomon_disagreement(profile)), "GeomTile")[[1]]), 9)
})

panels_of <- function(plot) as.character(ggplot2::ggplot_build(plot)$layout$layout$variable)

test_that("flags are two points, codes have a panel, and curves come before levels", {
  rows <- data.frame(flag = rep(0:1, 150), income = ifelse(1:300 %% 5 == 0, -999, runif(300)))
  f <- function(rows) rows$flag + pmax(rows$income, 0)
  coded <- model_profile(set_of_function(f, rows, f(rows) + rnorm(300, 0, 0.1)), grid_points = 8)
  figure <- plot(coded, labels = c(income = "Pay"))
  expect_equal(panels_of(figure), c("income", "income (values apart)", "flag"))
  expect_equal(panels_of(plot(coded, variables = "income")), c("income", "income (values apart)"))
  titles <- figure$facet$params$labeller(ggplot2::ggplot_build(figure)$layout$layout)[[1]]
  expect_equal(titles, c("Pay", "Pay (values apart)", "flag"))
  expect_equal(ggplot2::get_guide_data(figure, "x", panel = 2)$.label, "-999")
  expect_equal(ggplot2::get_guide_data(figure, "x", panel = 3)$.label, c("0", "1"))
  table <- as.data.frame(coded)
  is_point <- table$variable == "flag" | table$x == -999
  expect_equal(layers_of(figure, "GeomLine")[[1]]$x, table$x[!is_point])
  expect_setequal(layers_of(figure, "GeomPoint")[[1]]$y, table$estimate[is_point])
})

test_that("a ring marks each value without a confidence band, and no band crosses it", {
  gap <- model_profile(rset, variable_splits = list(surface = c(40, 60, 80, 100, 120)), N = 20,
                       variables = "surface")
  gap$tables$estimates[3, c("conf_low", "conf_high")] <- NA
  figure <- plot(gap)
  expect_equal(layers_of(figure, "GeomPoint")[[1]]$x, 80)
  expect_true("Too few rows for a confidence band" %in% legend_of(figure, "colour"))
  for (band in layers_of(figure, "GeomRibbon")) {
    expect_equal(unname(split(band$x, band$group)), list(c(40, 60), c(100, 120)))
  }
})

test_that("many rows are drawn as in Python, and as the caption says", {
  expect_length(layers_of(plot(predict(rset, test[1:30, ])), "GeomRibbon"), 0)
  expect_length(layers_of(plot(predict(rset, test[1:31, ])), "GeomRibbon"), 1)
  many <- predict_profile(rset, test[1:7, ], variables = "floor")
  expect_length(layers_of(plot(many), "GeomRibbon"), 0)
  expect_no_match(rashomon_caption(many), "band")
  expect_length(unique(layers_of(plot(many), "GeomLine")[[1]]$group), 7)
  expect_equal(legend_of(plot(many), "colour"), c("7 rows (mean of 3 models)", "Observed value"))
})

test_that("a result that version 0.1.0 saved is drawn with the members' band", {
  new <- model_profile(rset, variables = "floor", N = 5, band = "range")
  old <- new
  old$drawing <- NULL
  names(old$tables$estimates) <- sub("^members_", "conf_", names(old$tables$estimates))
  old$info_json <- sub('"members_band": [{][^}]*[}], ', "", old$info_json)
  expect_equal(layers_of(plot(old), "GeomRibbon"), layers_of(plot(new), "GeomRibbon"))
  expect_equal(as_dalex(old), as_dalex(new))
})

test_that("a file has exactly the asked width", {
  file <- tempfile(fileext = ".png")
  rashomon_ggsave(file, plot(profile, variables = "floor"), "single", dpi = 254)
  expect_equal(readBin(file, "integer", 5, endian = "big")[5], 890)
})

test_that("label attributes are the default titles, and labels win", {
  data <- data.frame(a = sin(1:30), b = cos(1:30 * 3), c = (1:30 * 7) %% 11)
  attr(data$a, "label") <- "Age (years)"
  attr(data$b, "label") <- "Dose"
  labelled <- set_of_function(function(rows) c(rows$a + rows$b + rows$c), data)
  curves <- model_profile(labelled, grid_points = 3, band = "bootstrap")
  titles <- function(...) unlist(ggplot2::get_strip_labels(plot(curves, ...))$facets, use.names = FALSE)
  expect_equal(titles(), c("Age (years)", "Dose", "c"))
  expect_equal(titles(labels = c(b = "Amount")), c("Age (years)", "Amount", "c"))
  items <- ggplot2::get_guide_data(plot(model_parts(labelled, B = 2)), "y")$.label
  expect_setequal(items, c("Age (years)", "Dose", "c"))
})
