set.seed(1)
grDevices::pdf(NULL)
train <- DALEX::apartments[1:200, ]
test <- DALEX::apartments_test[1:100, ]

explainer_of <- function(model, data = train, y = data$m2.price, ...) {
  DALEX::explain(model, data, y, verbose = FALSE, precalculate = FALSE, ...)
}

explainers <- list(
  linear = explainer_of(lm(m2.price ~ ., train), label = "linear"),
  curved = explainer_of(lm(m2.price ~ . + I(construction.year^2), train), label = "curved"),
  forest = explainer_of(
    ranger::ranger(m2.price ~ ., train, num.trees = 10, num.threads = 1),
    label = "forest"
  )
)
rset <- rashomon_set(explainers, test = test, epsilon = 10)
profile <- model_profile(rset, N = 100, grid_points = 8)

# A set of one model that predicts `f(rows)`, ranked on its own rows.
set_of_function <- function(f, data, y = f(data), ...) {
  explainer <- explainer_of(list(), data, y, predict_function = function(model, rows) f(rows))
  rashomon_set(list(model = explainer), test = "own", ...)
}

member_values <- function(result, label) {
  models <- as.data.frame(result, "models")
  models$estimate[models$model == label]
}
