layers_of <- function(plot, geom) {
  built <- ggplot2::ggplot_build(plot)$data
  built[vapply(plot$layers, function(layer) inherits(layer$geom, geom), NA)]
}
legend_of <- function(plot, aesthetic) {
  gsub("\n", " ", ggplot2::get_guide_data(plot, aesthetic)$.label)
}

test_that("a profile draws its table, with levels and numbers on their own axes", {
  figure <- plot(profile, variables = c("surface", "district"))
  surface <- subset(as.data.frame(profile), variable == "surface")
  district <- subset(as.data.frame(profile), variable == "district")
  lines <- layers_of(figure, "GeomLine")
  expect_equal(lines[[1]][c("x", "y")], surface[c("x", "estimate")], ignore_attr = TRUE)
  expect_equal(lines[[2]]$y, surface$best)
  expect_equal(layers_of(figure, "GeomRibbon")[[1]]$ymax, surface$members_high)
  expect_equal(layers_of(figure, "GeomRect")[[1]]$ymin, district$members_low)
  points <- layers_of(figure, "GeomPoint")[[1]]
  axis <- ggplot2::get_guide_data(figure, "x", panel = 2)
  expect_equal(axis$.label[match(points$x, axis$.value)], as.character(district$level))
  expect_equal(points$y, district$estimate)
  expect_equal(figure$labels$y, "Predicted m2.price")
  expect_equal(legend_of(figure, "fill"), "Pointwise 95% bootstrap band for the mean of 3 models")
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
    legend_of(plot(profile, other), "colour"),
    c("Partial dependence, training and test rows", "Accumulated local effects, test rows")
  )
  alone <- plot(model_profile(with_epsilon(rset, 0), variables = "floor", N = 5))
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

test_that("a file has exactly the asked width", {
  file <- tempfile(fileext = ".png")
  rashomon_ggsave(file, plot(profile, variables = "floor"), "single", dpi = 254)
  expect_equal(readBin(file, "integer", 5, endian = "big")[5], 890)
})
