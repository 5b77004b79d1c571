\name{rashomonDALEX-package}
\alias{rashomonDALEX-package}
\alias{rashomonDALEX}
\docType{package}
\title{Explain every near-best model at once}
\description{
Make a set with \code{\link{rashomon_automl}} or \code{\link{rashomon_set}}, explain it with
\code{\link{model_profile}} and DALEX's other verbs, and use the results as data
(\code{\link{rashomon_result}}) or as ggplots (\code{\link{rashomon_plots}}).
}
\section{Python}{
The statistics come from the Python package \samp{rashomon_dalex}. The first call that needs it
uses the Python in the environment variable \env{RETICULATE_PYTHON}. If that is not set,
\pkg{reticulate} makes an environment from the clone or git commit that this package was
installed from. Printing and plotting a result need no Python.
}
\section{Conditions}{
Errors have the class \code{rashomon_error} and, by their cause, \code{rashomon_input_error},
\code{rashomon_model_error} or \code{rashomon_server_error}. Warnings have the class
\code{rashomon_warning}. An interrupt stops the call and leaves every set usable.
}
\keyword{package}
