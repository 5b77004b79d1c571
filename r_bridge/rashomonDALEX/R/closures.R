# R stores a function or formula with every variable around it, but none of the global ones.
# These copies hold just the variables that they name, wherever those are.

# The copy as `value`, and the `packages` that it uses. Formulas find `columns` in the data.
self_contained <- function(x, columns) {
  classes <- packages <- character()
  done <- list()

  copy <- function(x) {
    classes <<- union(classes, oldClass(x))
    if (is.environment(x) || isS4(x) || is.null(x) || is.symbol(x)) return(x)
    if (is.function(x)) return(copy_function(x))
    if (!typeof(x) %in% c("list", "language")) return(x)
    about <- attributes(x)
    if (is.environment(about$.Environment)) {
      names <- setdiff(c(all.names(x), all.names(about$predvars)), columns)
      attr(x, ".Environment") <- fill(new_home(about$.Environment), about$.Environment, names)
      return(x)
    }
    parts <- unclass(x)
    for (i in seq_along(parts)) {
      if (is.recursive(parts[[i]])) parts[i] <- list(copy(parts[[i]]))
    }
    if (is.call(parts)) return(`oldClass<-`(parts, oldClass(x)))
    if (!is.null(about$terms)) about$terms <- copy(about$terms)
    for (name in intersect(c("terms", "class"), names(about))) attr(parts, name) <- about[[name]]
    parts
  }

  copy_function <- function(f) {
    if (is.primitive(f)) return(f)
    home <- topenv(environment(f))
    if (isNamespace(home) && environmentName(home) != "rashomonDALEX") {
      packages <<- union(packages, environmentName(home))
      return(f)
    }
    for (pair in done) if (identical(pair$original, f)) return(pair$copy)
    alone <- utils::removeSource(f)
    environment(alone) <- new_home(environment(f))
    done[[length(done) + 1]] <<- list(original = f, copy = alone) # it may call itself
    names <- c(codetools::findGlobals(f), setdiff(names_in_formulas(body(f)), columns))
    fill(environment(alone), environment(f), names)
    alone
  }

  fill <- function(home, original, names) {
    for (name in setdiff(names, c("...", ".", ""))) {
      # An argument that was not given has no value.
      value <- tryCatch(get(name, original), error = function(error) rlang::zap())
      is_base <- identical(value, get0(name, baseenv(), ifnotfound = home))
      if (!rlang::is_zap(value) && !is_base) home[[name]] <- copy(value)
    }
    home
  }

  value <- copy(x)
  methods <- lapply(classes, utils::getS3method, f = "predict", optional = TRUE)
  homes <- lapply(Filter(is.function, methods), function(f) topenv(environment(f)))
  homes <- Filter(isNamespace, homes)
  list(value = value, packages = union(packages, vapply(homes, environmentName, "")))
}

new_home <- function(original) {
  top <- topenv(original)
  new.env(parent = if (isNamespace(top)) asNamespace(environmentName(top)) else globalenv())
}

# codetools does not look inside formulas.
names_in_formulas <- function(code) {
  if (!is.call(code)) return(NULL)
  if (identical(code[[1]], quote(`~`))) return(all.names(code))
  unlist(lapply(Filter(is.call, as.list(code)), names_in_formulas))
}
