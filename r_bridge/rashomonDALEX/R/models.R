# A model with all that it needs to predict Python's rows, and its file.

PROBE_ROWS <- 5

# Saved sets hold this list, so later versions must read these fields. It has no function of ours.
kept_model <- function(model, label, data, is_predictor, predict_function = NULL,
                       takes_matrix = FALSE, levels = NULL) {
  kept <- list(
    model = model, predict_function = predict_function, takes_matrix = takes_matrix,
    rows = utils::head(data, PROBE_ROWS), is_predictor = is_predictor, levels = levels
  )
  kept$expected <- tryCatch(predict_probe(kept), error = function(error) {
    fail(label, " failed to predict: ", conditionMessage(error), type = "ModelError")
  })
  if (ncol(kept$expected) > 1) kept$classes <- column_classes(kept$expected, label)
  kept
}

predict_probe <- function(kept) predict_kept(kept, kept$rows[kept$is_predictor])

# `rows` has the predictors alone. The model gets them among its other columns, in its own types.
predict_kept <- function(kept, rows) {
  columns <- as.list(kept$rows)
  is_predictor <- kept$is_predictor
  columns[!is_predictor] <- lapply(columns[!is_predictor], function(x) rep(x[1], nrow(rows)))
  columns[is_predictor] <- Map(like_column, rows, columns[is_predictor])
  rows <- list2DF(columns)
  if (kept$takes_matrix) rows <- as.matrix(rows)
  predictions <- if (is.null(kept$predict_function)) {
    predict_fitted(kept$model, rows, kept$levels)
  } else {
    kept$predict_function(kept$model, rows)
  }
  if (is.data.frame(predictions)) predictions <- as.matrix(predictions)
  if (!is.numeric(predictions)) {
    stop("it predicts ", class(predictions)[1], " values, not numbers or probabilities.")
  }
  if (is.matrix(predictions)) predictions else matrix(predictions)
}

# `spelling` gives Python's name for each class.
lend_model <- function(kept, spelling = identity) {
  about <- list(
    family = model_family(kept$model), inputs = as.list(names(kept$rows)[kept$is_predictor]),
    classes = if (!is.null(kept$classes)) spelling(kept$classes)
  )
  lend(c(about, model_functions(kept)), "r_model")
}

model_functions <- function(kept) {
  predict <- function(rows) {
    predictions <- predict_kept(kept, rows)
    if (is.null(kept$classes)) return(predictions)
    if (ncol(kept$expected) == 1) return(cbind(1 - predictions, predictions))
    predictions[, kept$classes, drop = FALSE]
  }
  list(predict = predict, write = function(file) write_model(kept, file))
}

# Returns the versions of R and of the packages that the model needs.
write_model <- function(kept, file) {
  alone <- self_contained(kept, names(kept$rows))
  saveRDS(alone$value, file, compress = FALSE)
  packages <- c(alone$packages, declared_packages(kept$model))
  base <- rownames(utils::installed.packages(.Library, priority = "base"))
  packages <- c("R", sort(setdiff(packages, c(base, "rashomonDALEX"))))
  Filter(Negate(is.null), sapply(packages, version_of, simplify = FALSE))
}

version_of <- function(package) {
  if (package == "R") return(as.character(getRversion()))
  if (nzchar(system.file(package = package))) as.character(utils::packageVersion(package))
}

read_model <- function(file, versions) {
  here <- vapply(names(versions), function(name) version_of(name) %||% "not installed", "")
  changed <- sprintf("%s %s (here: %s)", names(versions), versions, here)[here != versions]
  mismatch <- if (length(changed)) paste0("The models were saved with ", toString(changed), ".")
  tryCatch(
    {
      # A model's predict method exists only once its package is loaded.
      lapply(setdiff(names(versions), "R"), requireNamespace, quietly = TRUE)
      kept <- readRDS(file)
      is_same <- isTRUE(all.equal(predict_probe(kept), kept$expected, check.attributes = FALSE))
    },
    error = function(error) stop(trimws(paste(conditionMessage(error), mismatch)))
  )
  doubts <- c(
    if (length(changed)) paste(mismatch, "Their predictions may differ."),
    if (!is_same) {
      sprintf("A stored %s model predicts other values than it did.", model_family(kept$model))
    }
  )
  c(model_functions(kept), list(doubts = as.list(doubts)))
}
