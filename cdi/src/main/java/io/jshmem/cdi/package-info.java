/**
 * jshmem in a Jakarta EE application. With this jar in a WAR, the application is one PE from its
 * deployment to its undeployment, and can inject {@link io.jshmem.Shmem} and, by {@link
 * io.jshmem.cdi.Symmetric}, named arrays and locks. Calls on them block while the job forms.
 */
@NullMarked
package io.jshmem.cdi;

import org.jspecify.annotations.NullMarked;
