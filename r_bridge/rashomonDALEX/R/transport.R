# Calls into Python and back. Both hosts carry the same bytes: only `serve` differs.

bridge <- new.env(parent = emptyenv())
bridge$functions <- new.env(parent = emptyenv())
bridge$n_functions <- 0
bridge$dropped_sets <- list()

use_transport <- function(serve) {
  bridge$serve <- serve
  invisible()
}

# Calls the method `name` of a set or a result, or the package's function if `owner` is NULL.
call_python <- function(owner, name, arguments = list()) {
  is_named <- nzchar(rlang::names2(arguments))
  request <- list(
    owner = owner, name = name, arguments = unname(arguments[!is_named]),
    named = if (any(is_named)) arguments[is_named]
  )
  request <- plain(request, on_function = lend_function)
  if (is.null(bridge$serve)) use_transport(reticulate_transport())
  dropped <- bridge$dropped_sets
  bridge$dropped_sets <- list()
  request$dropped <- dropped
  reply <- unserialize(bridge$serve(to_bytes(request), answer_python))

  rm(list = reply$dropped, envir = bridge$functions)
  of_models <- bridge$warnings
  bridge$warnings <- NULL
  for (text in of_models) warning(text, call. = FALSE)
  for (text in reply$warnings) warning(warningCondition(text, class = "rashomon_warning"))
  if (isTRUE(reply$interrupted)) rlang::interrupt()
  if (!is.null(reply$error)) fail(reply$error$message, type = reply$error$type)
  if (inherits(reply$value, "rashomon_set")) adopt_set(reply$value) else reply$value
}

fail <- function(..., type = "InputError") {
  classes <- c(
    InputError = "rashomon_input_error", ModelError = "rashomon_model_error",
    ServerError = "rashomon_server_error"
  )
  class <- c(unname(classes[names(classes) == type]), "rashomon_error")
  stop(errorCondition(paste0(...), class = class))
}

# Python frees a set's models once R has collected every copy of it.
adopt_set <- function(rset) {
  guard <- list2env(list(key = rset$key), parent = emptyenv())
  reg.finalizer(guard, drop_set)
  structure(rset, guard = guard)
}

# A finalizer may run in the middle of a call, so it only leaves word for the next one.
drop_set <- function(guard) bridge$dropped_sets <- c(bridge$dropped_sets, guard$key)

lend_function <- function(f) {
  bridge$n_functions <- bridge$n_functions + 1
  key <- paste0("f", bridge$n_functions)
  bridge$functions[[key]] <- f
  fields <- list(
    key = key, name = attr(f, "loss_name") %||% "loss",
    takes_weights = isTRUE(attr(f, "takes_weights"))
  )
  structure(plain(fields), class = "r_function")
}

# R must never jump over Python's frames, so errors and interrupts go back as data,
# and warnings wait until the call has ended.
answer_python <- function(message) {
  to_bytes(tryCatch(
    {
      request <- unserialize(message)
      value <- withCallingHandlers(
        do.call(bridge$functions[[request$key]], c(request$arguments, request$named)),
        warning = keep_warning
      )
      list(value = plain(value))
    },
    error = function(error) plain(list(error = conditionMessage(error))),
    interrupt = function(interrupt) list(interrupted = TRUE)
  ))
}

keep_warning <- function(warning) {
  bridge$warnings <- union(bridge$warnings, conditionMessage(warning))
  tryInvokeRestart("muffleWarning")
}
