# Interrupts a call while R computes and while Python computes, then carries on.
library(DALEX)
library(rashomonDALEX)

on_predict <- function() NULL
data <- data.frame(x = 1:50)
line <- function(slope) {
  predict <- function(model, rows) {
    on_predict()
    slope * rows$x
  }
  explain(list(), data, data$x + 0.5, predict, verbose = FALSE)
}
rset <- rashomon_set(list(a = line(1), b = line(1.1)), test = "own", epsilon = Inf)
attempt <- function(...) {
  tryCatch(class(model_profile(rset, ...))[1], interrupt = function(interrupt) "interrupted")
}

on_predict <- function() {
  tools::pskill(Sys.getpid(), tools::SIGINT)
  for (i in 1:1e8) NULL
}
cat("in the script:", tryCatch(on_predict(), interrupt = function(interrupt) "interrupted"), "\n")
cat("in R:", attempt(), "\n")

# The bootstrap of this grid is a billion products and sorts, so the signal comes before its end.
on_predict <- function() {
  on_predict <<- function() NULL
  system(paste("(sleep 0.5; kill -INT", Sys.getpid(), ")"), wait = FALSE)
}
long_grid <- list(x = seq(1, 50, length.out = 10000))
cat("in Python:", attempt(N = 1, B = 100000, variable_splits = long_grid), "\n")

on_predict <- function() Sys.sleep(1.1)
cat("then:", as.data.frame(model_profile(rset, variable_splits = list(x = 20)))$estimate, "\n")
