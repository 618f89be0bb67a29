package dev.agentharness.examples.shop;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.error.StoreException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Tells a client why the runtime refused it. */
@RestControllerAdvice
class Refusals {
    @ExceptionHandler
    ProblemDetail refused(HarnessException e) {
        if (e instanceof StoreException) {
            return ProblemDetail.forStatus(HttpStatus.SERVICE_UNAVAILABLE);
        }
        return ProblemDetail.forStatusAndDetail(
                e instanceof InvalidValueException ? HttpStatus.BAD_REQUEST : HttpStatus.CONFLICT, e.getMessage());
    }
}
