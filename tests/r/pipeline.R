# The whole pipeline, for either host. Arguments: a CSV file and a folder for the output.
library(rashomonDALEX)
library(DALEX)

arguments <- commandArgs(trailingOnly = TRUE)
out <- function(name) file.path(arguments[2], name)
data <- read.csv(arguments[1], check.names = FALSE, na.strings = "")
data$size <- ordered(data$size, c("low", "mid", "high"))
data$day <- as.Date(data$day)

rset <- rashomon_automl(
  sold ~ . - note, data,
  max_models = 2, nfolds = 2, include_algos = c("GLM", "GBM"), stopping_rounds = 2,
  reproducible = TRUE, random_state = 1, epsilon = 1
)
results <- list(
  profile = rashomonDALEX::model_profile(rset, grid_points = 7),
  grouped = model_profile(rset, "accumulated", variables = names(data)[1], groups = "size"),
  total = model_profile(rset, grid_points = 7, band = "total"),
  corrected = model_profile(rset, grid_points = 7, estimator = "corrected", groups = "size"),
  whole = model_profile(rset, grid_points = 7, band = "total", simultaneous = TRUE, level = 0.9),
  unseen = predict(rset, replace(data[c(5, 2), ], "$ town", "Bonn")),
  parts = model_parts(rset, B = 2),
  conditional = model_parts(rset, "conditional"),
  interactions = model_interactions(rset, N = 20),
  performance = model_performance(rset),
  curves = predict_profile(rset, data[c(5, 2), ], grid_points = 5),
  shap = predict_parts(rset, data[c(5, 2), ], N = 10),
  prediction = predict(rset, data[c(5, 2), ])
)
results$reloaded <- predict(rashomon_load(rashomon_save(rset, out("set"))), data[c(5, 2), ])
saveRDS(with_epsilon(rset, 0), out("narrow-set.rds"))
for (name in names(results)) saveRDS(results[[name]], out(paste0(name, ".rds")))
saveRDS(rashomon_leaderboard(rset), out("leaderboard.rds"))
rashomon_report(rset, out("report.html"), grid_points = 5)
rashomon_ggsave(out("profile.pdf"), plot(results$profile))
for (name in c("total", "corrected", "whole")) {
  figure <- plot(results[[name]], variables = "day")
  is_band <- vapply(figure$layers, function(layer) inherits(layer$geom, "GeomRibbon"), NA)
  drawn <- ggplot2::layer_data(figure, which(is_band)[1])
  shown <- list(
    band = gsub("\n", " ", ggplot2::get_guide_data(figure, "fill")$.label),
    curve = ggplot2::get_guide_data(figure, "colour")$.label[1], low = drawn$ymin, high = drawn$ymax
  )
  saveRDS(shown, out(paste0(name, "-figure.rds")))
}
cat("reticulate loaded:", isNamespaceLoaded("reticulate"), "\n")
