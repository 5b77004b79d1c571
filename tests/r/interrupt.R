# Interrupts a call while R predicts and while Python computes, then carries on.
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
interrupt_soon <- function() system(paste("(sleep 0.5; kill -INT", Sys.getpid(), ")"), wait = FALSE)

on_predict <- function() {
  interrupt_soon()
  Sys.sleep(2)
}
cat("in R:", attempt(), "\n")

on_predict <- function() {
  on_predict <<- function() NULL
  interrupt_soon()
}
long_grid <- list(x = seq(1, 50, length.out = 10000))
cat("in Python:", attempt(N = 1, B = 100000, variable_splits = long_grid), "\n")

on_predict <- function() Sys.sleep(1.1)
cat("then:", as.data.frame(model_profile(rset, variable_splits = list(x = 20)))$estimate, "\n")
