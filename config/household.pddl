; The household actions of ALFRED and Env-QA, with the arguments that recorded steps have.
;
; Steps name kinds of things (apple, cabinet), not instances. So a fact says that some thing of that kind is so, and
; where a room has several, changing one leaves the old fact standing for the others.
(define (domain household)
  (:requirements :adl)

  (:types
    thing liquid - object
    item - thing)  ; can be carried

  (:constants
    somewhere microwave fridge sink sinkbasin faucet - thing  ; somewhere is a place that the record does not name
    knife butterknife - item
    water coffee wine - liquid)

  (:predicates
    ; The room and the robot.
    (several ?t - thing)
    (receptacle ?t - thing)
    (fillable ?t - thing)
    (beside ?place ?t - thing)  ; ?t can be reached from ?place
    (uses-tools)                ; ALFRED's rules: slicing takes a knife, and cleaning takes a sink
    (at ?place - thing)
    (within-reach ?t - thing)   ; a robot that walks to each target by itself has everything within reach
    (hand-empty)
    (holding ?t - thing)

    ; Where things are, and their states.
    (in ?t ?place - thing)      ; in or on
    (near ?t ?other - thing)
    (open ?t - thing) (closed ?t - thing)
    (on ?t - thing) (off ?t - thing)
    (dirty ?t - thing) (clean ?t - thing)
    (broken ?t - thing) (intact ?t - thing)
    (sliced ?t - thing) (whole ?t - thing)
    (full ?t - thing) (empty ?t - thing) (filled-with ?t - thing ?l - liquid)
    (used-up ?t - thing) (unused ?t - thing)
    (hot ?t - thing) (cold ?t - thing)

    ; Deeds that leave no other trace.
    (found ?t - thing)
    (thrown ?t - thing)
    (hit ?t - thing)
    (pushed ?t - thing)
    (tidied ?t - thing)
    (waited))

  ; Getting about.

  (:action GotoLocation
    :parameters (?place - thing)
    :precondition (or (several ?place) (not (holding ?place)))
    :effect (forall (?t - thing) (and
      (when (= ?t ?place) (at ?t))
      (when (not (= ?t ?place)) (not (at ?t)))
      (when (or (= ?t ?place) (beside ?place ?t) (holding ?t)) (within-reach ?t))
      (when (not (or (= ?t ?place) (beside ?place ?t) (holding ?t))) (not (within-reach ?t))))))

  (:action FindObject
    :parameters (?t - thing)
    :precondition (within-reach ?t)
    :effect (found ?t))

  (:action Wait
    :parameters ()
    :precondition (and)
    :effect (waited))

  ; Carrying. The actions after the first two fetch the item themselves, unless it is already in the hand.

  (:action PickupObject
    :parameters (?i - item)
    :precondition (and (hand-empty) (exists (?p - thing) (and (in ?i ?p) (within-reach ?p))))
    :effect (and (holding ?i) (not (hand-empty)) (within-reach ?i)
      (forall (?p - thing) (when (not (several ?i)) (and (not (in ?i ?p)) (not (near ?i ?p)))))))

  (:action PutObject
    :parameters (?i - item ?r - thing)
    :precondition (and (holding ?i) (receptacle ?r) (within-reach ?r))
    :effect (and (in ?i ?r) (hand-empty) (not (holding ?i))))

  (:action MoveObject
    :parameters (?i - item ?r - thing)
    :precondition (and (or (hand-empty) (holding ?i)) (within-reach ?i) (receptacle ?r) (within-reach ?r))
    :effect (and (in ?i ?r) (hand-empty) (not (holding ?i))
      (forall (?p - thing) (when (not (several ?i)) (and (not (in ?i ?p)) (not (near ?i ?p)))))))

  (:action MoveObjectOutOf
    :parameters (?i - item ?r - thing)
    :precondition (and (or (hand-empty) (holding ?i)) (within-reach ?i)
      (or (in ?i ?r) (exists (?dish - thing) (and (in ?i ?dish) (in ?dish ?r)))))
    :effect (and (in ?i somewhere) (hand-empty) (not (holding ?i))
      (forall (?p - thing) (when (not (several ?i)) (and (not (in ?i ?p)) (not (near ?i ?p)))))))

  (:action PutObjectNear
    :parameters (?i - item ?other - thing)
    :precondition (and (or (hand-empty) (holding ?i)) (within-reach ?i) (within-reach ?other))
    :effect (and (near ?i ?other) (in ?i somewhere) (hand-empty) (not (holding ?i))
      (forall (?p - thing) (when (not (several ?i)) (and (not (in ?i ?p)) (not (near ?i ?p)))))))

  (:action ThrowObject
    :parameters (?i - item)
    :precondition (and (or (hand-empty) (holding ?i)) (within-reach ?i))
    :effect (and (thrown ?i) (in ?i somewhere) (hand-empty) (not (holding ?i))
      (forall (?p - thing) (when (not (several ?i)) (and (not (in ?i ?p)) (not (near ?i ?p)))))))

  (:action ThrowObjectToHit
    :parameters (?i - item ?target - thing)
    :precondition (and (or (hand-empty) (holding ?i)) (within-reach ?i) (within-reach ?target))
    :effect (and (thrown ?i) (hit ?target) (in ?i somewhere) (hand-empty) (not (holding ?i))
      (forall (?p - thing) (when (not (several ?i)) (and (not (in ?i ?p)) (not (near ?i ?p)))))))

  (:action ThrowObjectToBreak
    :parameters (?i - item ?target - thing)
    :precondition (and (or (hand-empty) (holding ?i)) (within-reach ?i) (within-reach ?target) (intact ?target))
    :effect (and (thrown ?i) (broken ?target) (when (not (several ?target)) (not (intact ?target)))
      (in ?i somewhere) (hand-empty) (not (holding ?i))
      (forall (?p - thing) (when (not (several ?i)) (and (not (in ?i ?p)) (not (near ?i ?p)))))))

  (:action PushObject
    :parameters (?t - thing)
    :precondition (and (within-reach ?t) (not (holding ?t)))
    :effect (pushed ?t))

  (:action TidyObject
    :parameters (?r - thing)
    :precondition (and (hand-empty) (receptacle ?r) (within-reach ?r))
    :effect (and (tidied ?r)
      (forall (?t - thing) (when (in ?t ?r) (and (in ?t somewhere) (not (in ?t ?r)))))))

  ; Changing states.

  (:action OpenObject
    :parameters (?t - thing)
    :precondition (and (within-reach ?t) (closed ?t))
    :effect (and (open ?t) (when (not (several ?t)) (not (closed ?t)))))

  (:action CloseObject
    :parameters (?t - thing)
    :precondition (and (within-reach ?t) (open ?t))
    :effect (and (closed ?t) (when (not (several ?t)) (not (open ?t)))))

  (:action ToggleObject
    :parameters (?t - thing)
    :precondition (and (within-reach ?t) (or (on ?t) (off ?t)))
    :effect (and
      (when (off ?t) (on ?t)) (when (and (off ?t) (not (several ?t))) (not (off ?t)))
      (when (on ?t) (off ?t)) (when (and (on ?t) (not (several ?t))) (not (on ?t)))))

  (:action ToggleObjectOn
    :parameters (?t - thing)
    :precondition (and (within-reach ?t) (off ?t))
    :effect (and (on ?t) (when (not (several ?t)) (not (off ?t)))
      (forall (?dish - thing)
        (when (and (= ?t faucet) (or (in ?dish sink) (in ?dish sinkbasin)) (dirty ?dish) (not (several ?dish)))
          (and (clean ?dish) (not (dirty ?dish)))))))

  (:action ToggleObjectOff
    :parameters (?t - thing)
    :precondition (and (within-reach ?t) (on ?t))
    :effect (and (off ?t) (when (not (several ?t)) (not (on ?t)))))

  (:action CleanObject
    :parameters (?t - thing)
    :precondition (and (within-reach ?t) (dirty ?t)
      (imply (uses-tools) (and (holding ?t) (within-reach sinkbasin))))
    :effect (and (clean ?t) (when (not (several ?t)) (not (dirty ?t)))))

  (:action DirtyObject
    :parameters (?t - thing)
    :precondition (and (within-reach ?t) (clean ?t))
    :effect (and (dirty ?t) (when (not (several ?t)) (not (clean ?t)))))

  (:action BreakObject
    :parameters (?t - thing)
    :precondition (and (within-reach ?t) (intact ?t))
    :effect (and (broken ?t) (when (not (several ?t)) (not (intact ?t)))))

  (:action UseUpObject
    :parameters (?t - thing)
    :precondition (and (within-reach ?t) (unused ?t))
    :effect (and (used-up ?t) (when (not (several ?t)) (not (unused ?t)))))

  (:action SliceObject
    :parameters (?t - thing)
    :precondition (and (within-reach ?t) (whole ?t)
      (imply (uses-tools) (or (holding knife) (holding butterknife))))
    :effect (and (sliced ?t) (several ?t) (when (not (several ?t)) (not (whole ?t)))))

  (:action FillObject  ; pours away whatever was in it
    :parameters (?t - thing ?l - liquid)
    :precondition (and (within-reach ?t) (fillable ?t))
    :effect (and (full ?t) (filled-with ?t ?l) (when (not (several ?t)) (not (empty ?t)))
      (forall (?old - liquid) (when (not (several ?t)) (not (filled-with ?t ?old))))))

  (:action EmptyObject
    :parameters (?t - thing)
    :precondition (and (within-reach ?t) (full ?t))
    :effect (and (empty ?t) (when (not (several ?t)) (not (full ?t)))
      (forall (?old - liquid) (when (not (several ?t)) (not (filled-with ?t ?old))))))

  (:action HeatObject
    :parameters (?i - item)
    :precondition (and (holding ?i) (within-reach microwave))
    :effect (and (hot ?i) (when (not (several ?i)) (not (cold ?i)))))

  (:action CoolObject
    :parameters (?i - item)
    :precondition (and (holding ?i) (within-reach fridge))
    :effect (and (cold ?i) (when (not (several ?i)) (not (hot ?i))))))
