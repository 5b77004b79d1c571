data_of <- function(plot, geom) {
  ggplot2::ggplot_build(plot)$data[vapply(plot$layers, function(l) inherits(l$geom, geom), NA)]
}
legends_of <- function(plot) {
  table <- ggplot2::ggplotGrob(plot)
  boxes <- grepl("guide-box", table$layout$name) & vapply(table$grobs, inherits, NA, "gtable")
  sub("guide-box-", "", table$layout$name[boxes])
}
importance <- model_parts(rset, "conditional", verbose = FALSE)

test_that("importance, interactions and fit draw their intervals and their members", {
  table <- tidy(importance)
  figure <- plot(importance, max_vars = 3)
  expect_equal(data_of(figure, "GeomLinerange")[[1]]$xmin, table$conf.low[1:3])
  expect_equal(data_of(figure, "GeomPoint")[[2]]$x, member_values(importance, rset$best)[1:3])
  expect_true(all(table$q.value >= table$p.value))

  pairs <- model_interactions(rset, c("floor", "surface", "district"), N = 10, verbose = FALSE)
  expected <- c(as.data.frame(pairs)$estimate, as.data.frame(pairs, "variables")$estimate)
  expect_equal(data_of(plot(pairs), "GeomPoint")[[1]]$x, expected)

  fit <- model_diagnostics(rset)
  rows <- as.data.frame(fit, "residuals")
  expect_equal(rows$observed, rashomon_rows(rset)$m2.price[rows$row])
  slope <- as.data.frame(fit, "calibration")$estimate[2]
  expect_equal(slope, unname(coef(lm(observed ~ predicted, rows))[2]))
  points <- data_of(plot(fit), "GeomPoint")[[1]]
  expect_equal(sort(points$y[points$PANEL == 1]), sort(rows$residual))
  expect_s3_class(model_diagnostics(explainers$linear), "model_diagnostics")
})

test_that("a plot takes any theme, labs and scale", {
  one <- plot(profile, variables = "surface", width = "single")
  expect_setequal(legends_of(one + ggplot2::theme_bw()), c("top", "bottom"))
  expect_s3_class(one$facet, "FacetNull")
  expect_equal(one$labels$x, "surface")
  recoloured <- suppressMessages(one + ggplot2::scale_colour_manual(values = c("red", "blue", "black")))
  expect_equal(unique(data_of(recoloured, "GeomLine")[[1]]$colour), "red")
  expect_length(ggplot2::ggplot_build(recoloured)$plot$guides$guides, 2)

  logged <- plot(profile, variables = c("surface", "district")) + ggplot2::scale_x_log10()
  axis <- ggplot2::get_guide_data(logged, "x", panel = 2)
  expect_equal(axis$.label, levels(train$district))
  expect_equal(data_of(logged, "GeomPoint")[[1]]$x, log10(1:10))
  levels <- suppressMessages(plot(profile, variables = "district") + ggplot2::scale_x_discrete(labels = toupper))
  expect_equal(ggplot2::get_guide_data(levels, "x")$.label, toupper(levels(train$district)), ignore_attr = TRUE)

  days <- data.frame(day = as.Date("2024-01-01") + 1:60 * 6)
  dated <- plot(model_profile(set_of_function(function(rows) as.numeric(rows$day), days)))
  axis <- ggplot2::get_guide_data(suppressMessages(dated + ggplot2::scale_x_date(date_labels = "%Y")), "x")
  expect_true("2024" %in% axis$.label)
})

test_that("labels name levels, and an axis takes percentages and limits", {
  labels <- list(district = c(district = "Area", Bemowo = "West"), m2.price = "price")
  figure <- plot(profile, variables = "district", labels = labels, ylim = c(0, 6000), percent = TRUE)
  expect_equal(unlist(figure$labels[c("x", "y")]), c(x = "Area", y = "Predicted price"))
  expect_equal(ggplot2::get_guide_data(figure, "x")$.label[1], "West")
  expect_equal(ggplot2::get_guide_data(figure, "y")$.label[1], "0%")
  expect_match(rashomon_caption(profile, labels = labels), "Predicted price")
  expect_true("Area" %in% summary(importance, labels = labels)$variable)
})

test_that("a table keeps its intervals and notes in LaTeX, HTML and Word, and text stays text", {
  for (kind in c("tex", "html", "docx")) {
    path <- file.path(tempdir(), paste0("table.", kind))
    rashomon_table(importance, path, labels = c(floor = "a_b & <i>"), caption = "100% sure")
    if (kind == "docx") path <- utils::unzip(path, "word/document.xml", exdir = tempdir())
    text <- gsub("\\s+", " ", paste(readLines(path, warn = FALSE), collapse = " "))
    expect_match(text, if (kind == "tex") "a\\_b \\&" else "a_b &amp; &lt;i&gt;", fixed = TRUE)
    expect_match(text, if (kind == "tex") "95\\% CI" else "95% CI", fixed = TRUE)
    expect_match(text, "false discovery rate")
    if (kind == "tex") expect_no_match(text, "100% sure", fixed = TRUE)
  }
  expect_equal(nrow(rashomon_table(summary(importance)[1:2, ])), 2)
})

test_that("a file with labels becomes a set with a methods paragraph", {
  path <- tempfile(fileext = ".dta")
  arm <- haven::labelled(rep(1:2, 50), c(Placebo = 1L, Drug = 2L), "Treatment")
  haven::write_dta(data.frame(arm = arm, x = sin(1:100), y = cos(1:100) + rep(0:1, 50)), path)
  data <- rashomon_read(path)
  expect_equal(levels(data$arm), c("Placebo", "Drug"))
  expect_equal(attr(data$arm, "label"), "Treatment")
  line <- function(X, y) lm(y ~ ., X)
  own <- rashomon_fit(line, data, formula = y ~ ., epsilon = "auto", nfolds = 2, random_state = 3)
  expect_match(rashomon_methods(own), "2 predictors, with 100 rows.*seed was 3.*Hsu")
  expect_match(rashomon_methods(rset, importance), "redrawn from its distribution")
})
