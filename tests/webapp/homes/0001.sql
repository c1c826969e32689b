BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE choices (
	label_id INTEGER NOT NULL, 
	relation_id INTEGER NOT NULL, 
	reversed BOOLEAN NOT NULL, 
	merged_from INTEGER, 
	source_id TEXT, 
	meta TEXT, 
	CONSTRAINT pk_choices PRIMARY KEY (label_id, relation_id, reversed), 
	CONSTRAINT fk_choices_label_id FOREIGN KEY(label_id) REFERENCES labels (id), 
	CONSTRAINT fk_choices_relation_id FOREIGN KEY(relation_id) REFERENCES relations (id)
);
INSERT INTO "choices" VALUES(1,2,0,NULL,NULL,NULL);
INSERT INTO "choices" VALUES(1,7,0,NULL,NULL,NULL);
INSERT INTO "choices" VALUES(2,8,0,NULL,NULL,NULL);
INSERT INTO "choices" VALUES(3,8,0,NULL,NULL,NULL);
INSERT INTO "choices" VALUES(8,5,1,NULL,NULL,NULL);
INSERT INTO "choices" VALUES(8,4,0,NULL,NULL,NULL);
INSERT INTO "choices" VALUES(9,5,1,NULL,NULL,NULL);
CREATE TABLE credentials (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	secret_hash TEXT NOT NULL, 
	expires_at DATETIME, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_credentials_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT uq_credentials_secret_hash UNIQUE (secret_hash)
);
CREATE TABLE edits (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	passage_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	entities TEXT NOT NULL, 
	deleted_entities TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_edits_passage_id FOREIGN KEY(passage_id) REFERENCES passages (id), 
	CONSTRAINT fk_edits_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_edits_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "edits" VALUES(1,1,6,1,'[[0,8,"WORK",null,null],[29,37,"LOC",null,null],[69,75,"LOC",null,null]]','[]','2027-01-04 21:33:20.441325');
CREATE TABLE entity_finders (
	project_id INTEGER NOT NULL, 
	model TEXT, 
	terms TEXT NOT NULL, 
	CONSTRAINT pk_entity_finders PRIMARY KEY (project_id), 
	CONSTRAINT fk_entity_finders_project_id FOREIGN KEY(project_id) REFERENCES projects (id)
);
CREATE TABLE grants (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_id INTEGER NOT NULL, 
	project_id INTEGER, 
	role INTEGER NOT NULL, 
	CONSTRAINT fk_grants_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_grants_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "grants" VALUES(1,1,1,1);
INSERT INTO "grants" VALUES(2,2,1,1);
INSERT INTO "grants" VALUES(3,3,1,2);
INSERT INTO "grants" VALUES(4,4,1,3);
CREATE TABLE hints (
	relation_id INTEGER NOT NULL, 
	pair_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	holds BOOLEAN NOT NULL, 
	reversed BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_hints PRIMARY KEY (relation_id, pair_id), 
	CONSTRAINT fk_hints_pair_id FOREIGN KEY(pair_id) REFERENCES pairs (id), 
	CONSTRAINT fk_hints_relation_id FOREIGN KEY(relation_id) REFERENCES relations (id), 
	CONSTRAINT fk_hints_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
CREATE TABLE labels (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	pair_id INTEGER NOT NULL, 
	user_id INTEGER, 
	annotator TEXT, 
	authority INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	current BOOLEAN NOT NULL, 
	round INTEGER NOT NULL, 
	withdrawn BOOLEAN NOT NULL, 
	comment TEXT, 
	duration_ms INTEGER, 
	suggested TEXT, 
	blind BOOLEAN NOT NULL, 
	accepted BOOLEAN, 
	confidence FLOAT, 
	"key" TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_labels_pair_id FOREIGN KEY(pair_id) REFERENCES pairs (id), 
	CONSTRAINT fk_labels_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_labels_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "labels" VALUES(1,1,1,NULL,NULL,0,'answer',1,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,'2027-01-04 21:33:11.923229');
INSERT INTO "labels" VALUES(2,1,2,NULL,NULL,0,'answer',1,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,'2027-01-04 21:33:11.923229');
INSERT INTO "labels" VALUES(3,1,3,NULL,NULL,0,'answer',1,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,'2027-01-04 21:33:11.923229');
INSERT INTO "labels" VALUES(4,1,4,NULL,NULL,0,'answer',1,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,'2027-01-04 21:33:11.923229');
INSERT INTO "labels" VALUES(5,1,13,1,'ann',1,'answer',1,0,0,NULL,NULL,'[[null,false,0.46,"quick learner"],[7,false,0.241,"quick learner"],[3,false,0.202,"zero-shot"],[2,false,0.069,"quick learner"],[7,true,0.009,"quick learner"]]',0,1,0.46,NULL,'2027-01-04 21:33:20.409906');
INSERT INTO "labels" VALUES(6,1,15,1,'ann',1,'answer',1,0,0,NULL,NULL,'[[null,false,0.67,"quick learner"],[3,true,0.23,"zero-shot"],[3,false,0.039,"zero-shot"],[7,true,0.018,"quick learner"],[7,false,0.011,"quick learner"]]',0,1,0.67,NULL,'2027-01-04 21:33:20.411886');
INSERT INTO "labels" VALUES(7,1,14,1,'ann',1,'answer',1,0,0,NULL,NULL,'[[null,false,0.747,"quick learner"],[3,false,0.118,"zero-shot"],[7,false,0.069,"quick learner"],[2,false,0.032,"quick learner"],[8,true,0.009,"quick learner"]]',0,1,0.747,NULL,'2027-01-04 21:33:20.412548');
INSERT INTO "labels" VALUES(8,1,13,2,'bo',1,'answer',1,0,0,NULL,NULL,'[[null,false,0.46,"quick learner"],[7,false,0.241,"quick learner"],[3,false,0.202,"zero-shot"],[2,false,0.069,"quick learner"],[7,true,0.009,"quick learner"]]',0,0,0.0,NULL,'2027-01-04 21:33:20.421701');
INSERT INTO "labels" VALUES(9,1,13,3,'rae',2,'answer',1,0,0,NULL,NULL,'[[null,false,0.46,"quick learner"],[7,false,0.241,"quick learner"],[3,false,0.202,"zero-shot"],[2,false,0.069,"quick learner"],[7,true,0.009,"quick learner"]]',0,0,0.0,NULL,'2027-01-04 21:33:20.429243');
INSERT INTO "labels" VALUES(10,1,15,2,'bo',1,'flag',1,0,0,'Unclear',NULL,'[[null,false,0.67,"quick learner"],[3,true,0.23,"zero-shot"],[3,false,0.039,"zero-shot"],[7,true,0.018,"quick learner"],[7,false,0.011,"quick learner"]]',0,NULL,NULL,NULL,'2027-01-04 21:33:20.436975');
CREATE TABLE leases (
	pair_id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	screen TEXT, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_leases PRIMARY KEY (pair_id), 
	CONSTRAINT fk_leases_pair_id FOREIGN KEY(pair_id) REFERENCES pairs (id), 
	CONSTRAINT fk_leases_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_leases_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
CREATE TABLE pairs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	passage_id INTEGER NOT NULL, 
	first INTEGER NOT NULL, 
	second INTEGER NOT NULL, 
	final_label_id INTEGER, 
	waiting TEXT, 
	removed BOOLEAN NOT NULL, 
	CONSTRAINT fk_pairs_passage_id FOREIGN KEY(passage_id) REFERENCES passages (id), 
	CONSTRAINT fk_pairs_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT uq_pairs_passage_id_first_second UNIQUE (passage_id, first, second)
);
INSERT INTO "pairs" VALUES(1,1,1,0,1,1,NULL,0);
INSERT INTO "pairs" VALUES(2,1,2,0,1,2,NULL,0);
INSERT INTO "pairs" VALUES(3,1,2,0,2,3,NULL,0);
INSERT INTO "pairs" VALUES(4,1,2,1,2,4,NULL,0);
INSERT INTO "pairs" VALUES(5,1,3,0,1,NULL,NULL,0);
INSERT INTO "pairs" VALUES(6,1,4,0,1,NULL,NULL,0);
INSERT INTO "pairs" VALUES(7,1,4,0,2,NULL,NULL,0);
INSERT INTO "pairs" VALUES(8,1,4,0,3,NULL,NULL,0);
INSERT INTO "pairs" VALUES(9,1,4,1,2,NULL,NULL,0);
INSERT INTO "pairs" VALUES(10,1,4,1,3,NULL,NULL,0);
INSERT INTO "pairs" VALUES(11,1,4,2,3,NULL,NULL,0);
INSERT INTO "pairs" VALUES(12,1,5,0,1,NULL,NULL,0);
INSERT INTO "pairs" VALUES(13,1,6,0,1,9,NULL,0);
INSERT INTO "pairs" VALUES(14,1,6,0,2,7,NULL,0);
INSERT INTO "pairs" VALUES(15,1,6,1,2,6,'review',0);
INSERT INTO "pairs" VALUES(16,1,6,3,0,NULL,NULL,0);
INSERT INTO "pairs" VALUES(17,1,6,3,1,NULL,NULL,0);
INSERT INTO "pairs" VALUES(18,1,6,3,2,NULL,NULL,0);
CREATE TABLE passages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	entities TEXT, 
	deleted_entities TEXT, 
	version INTEGER NOT NULL, 
	split TEXT NOT NULL, 
	assignee_id INTEGER, 
	source_id TEXT, 
	meta TEXT, 
	document TEXT, 
	"offset" INTEGER NOT NULL, 
	imported_complete BOOLEAN NOT NULL, 
	fingerprint BLOB NOT NULL, 
	CONSTRAINT fk_passages_assignee_id FOREIGN KEY(assignee_id) REFERENCES users (id), 
	CONSTRAINT fk_passages_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT uq_passages_project_id_fingerprint UNIQUE (project_id, fingerprint)
);
INSERT INTO "passages" VALUES(1,1,'Immanuel Kant was born in Königsberg, taught there for decades and died there in 1804.','[[0,13,"PER",null,null],[26,36,"LOC",null,null]]',NULL,0,'pool',NULL,NULL,NULL,NULL,0,0,X'ED47668F9A725BB799A7A370F88BE47800000001');
INSERT INTO "passages" VALUES(2,1,'Mattel, the maker of Barbie and Hot Wheels, began life producing picture frames.','[[0,6,"ORG",null,null],[21,27,"PRODUCT",null,null],[32,42,"PRODUCT",null,null]]',NULL,0,'pool',NULL,NULL,NULL,NULL,0,0,X'CA8611971C7F6ACB8BEAA84A2FC8F23A00000001');
INSERT INTO "passages" VALUES(3,1,'The name of Adidas is a contraction of the name of the cobbler who started it, Adi Dassler.','[[12,18,"ORG",null,null],[79,90,"PER",null,null]]',NULL,0,'pool',NULL,NULL,NULL,NULL,0,0,X'2702926C50C28F3C337625BBC49E56F000000001');
INSERT INTO "passages" VALUES(4,1,'After leaving Fairchild Semiconductor in 1968, Robert Noyce and Gordon Moore launched a venture of their own, Intel.','[[14,37,"ORG",null,null],[47,59,"PER",null,null],[64,76,"PER",null,null],[110,115,"ORG",null,null]]',NULL,0,'pool',NULL,NULL,NULL,NULL,0,0,X'66C3D70927E53DDE211BAF070B5A268E00000001');
INSERT INTO "passages" VALUES(5,1,'While studying medicine at the University of Pisa, Galileo Galilei found himself drawn to mathematics instead.','[[31,49,"ORG",null,null],[51,66,"PER",null,null]]',NULL,0,'pool',NULL,NULL,NULL,NULL,0,0,X'0CEEAE461DDFCFB29F5CC38FA1C153F000000001');
INSERT INTO "passages" VALUES(6,1,'Guernica hung for decades in New York before it finally travelled to Madrid in 1981.','[[0,8,"WORK",null,null],[29,37,"LOC",null,null],[69,75,"LOC",null,null],[0,1,"MISC",null,null]]','[]',1,'pool',NULL,NULL,NULL,NULL,0,0,X'2FF675628CF5D373550E6C8B99A5E56F00000001');
CREATE TABLE projects (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	revision INTEGER NOT NULL, 
	profile TEXT, 
	live_run_id INTEGER, 
	strategy TEXT NOT NULL, 
	focus_relation_id INTEGER, 
	shots INTEGER, 
	guidelines TEXT NOT NULL, 
	overlap_share FLOAT NOT NULL, 
	overlap_people INTEGER NOT NULL, 
	blind_share FLOAT NOT NULL, 
	relations_need_approval BOOLEAN NOT NULL, 
	epoch INTEGER NOT NULL, 
	deleted_at DATETIME, 
	pair_count INTEGER NOT NULL, 
	labelled_count INTEGER NOT NULL, 
	encoded_count INTEGER NOT NULL, 
	queue_revision INTEGER NOT NULL, 
	problem TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_projects_name UNIQUE (name)
);
INSERT INTO "projects" VALUES(1,'news',9,'fast',NULL,'mixed',NULL,NULL,'Label what the sentence says.',0.0,2,0.0,0,0,NULL,18,7,15,9,NULL,'2027-01-04 21:33:11.880258');
CREATE TABLE questions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	body TEXT NOT NULL, 
	reply TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_questions_project_id FOREIGN KEY(project_id) REFERENCES projects (id)
);
CREATE TABLE queue (
	pair_id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	rank INTEGER NOT NULL, 
	suggestions TEXT NOT NULL, 
	confidence FLOAT NOT NULL, 
	reopens INTEGER, 
	CONSTRAINT pk_queue PRIMARY KEY (pair_id), 
	CONSTRAINT fk_queue_pair_id FOREIGN KEY(pair_id) REFERENCES pairs (id), 
	CONSTRAINT fk_queue_project_id FOREIGN KEY(project_id) REFERENCES projects (id)
);
INSERT INTO "queue" VALUES(5,1,10,'[[1,false,0.893,"zero-shot"],[null,false,0.029,"quick learner"],[4,true,0.025,"zero-shot"],[8,true,0.019,"quick learner"],[7,true,0.011,"quick learner"]]',0.893,NULL);
INSERT INTO "queue" VALUES(6,1,7,'[[1,false,0.654,"zero-shot"],[null,false,0.15,"quick learner"],[5,true,0.103,"zero-shot"],[7,true,0.063,"quick learner"],[4,true,0.015,"zero-shot"]]',0.654,NULL);
INSERT INTO "queue" VALUES(7,1,6,'[[1,false,0.545,"zero-shot"],[null,false,0.262,"quick learner"],[5,true,0.084,"zero-shot"],[7,true,0.052,"quick learner"],[4,true,0.043,"zero-shot"]]',0.545,NULL);
INSERT INTO "queue" VALUES(8,1,9,'[[null,false,0.806,"quick learner"],[5,true,0.056,"zero-shot"],[5,false,0.044,"zero-shot"],[1,true,0.028,"zero-shot"],[8,true,0.016,"quick learner"]]',0.806,NULL);
INSERT INTO "queue" VALUES(9,1,4,'[[6,false,0.5,"zero-shot"],[null,false,0.453,"quick learner"],[1,false,0.01,"zero-shot"],[7,true,0.009,"quick learner"],[4,true,0.007,"zero-shot"]]',0.5,NULL);
INSERT INTO "queue" VALUES(10,1,5,'[[1,true,0.6,"zero-shot"],[null,false,0.339,"quick learner"],[5,false,0.016,"zero-shot"],[4,false,0.014,"zero-shot"],[7,false,0.009,"quick learner"]]',0.6,NULL);
INSERT INTO "queue" VALUES(11,1,8,'[[1,true,0.701,"zero-shot"],[null,false,0.215,"quick learner"],[4,false,0.031,"zero-shot"],[5,false,0.025,"zero-shot"],[7,false,0.007,"quick learner"]]',0.701,NULL);
INSERT INTO "queue" VALUES(12,1,3,'[[1,false,0.349,"zero-shot"],[7,true,0.343,"quick learner"],[null,false,0.268,"quick learner"],[4,true,0.016,"zero-shot"],[2,true,0.016,"quick learner"]]',0.349,NULL);
INSERT INTO "queue" VALUES(13,1,0,'[[null,false,0.46,"quick learner"],[7,false,0.241,"quick learner"],[3,false,0.202,"zero-shot"],[2,false,0.069,"quick learner"],[7,true,0.009,"quick learner"]]',0.46,NULL);
INSERT INTO "queue" VALUES(14,1,2,'[[null,false,0.747,"quick learner"],[3,false,0.118,"zero-shot"],[7,false,0.069,"quick learner"],[2,false,0.032,"quick learner"],[8,true,0.009,"quick learner"]]',0.747,NULL);
INSERT INTO "queue" VALUES(15,1,1,'[[null,false,0.67,"quick learner"],[3,true,0.23,"zero-shot"],[3,false,0.039,"zero-shot"],[7,true,0.018,"quick learner"],[7,false,0.011,"quick learner"]]',0.67,NULL);
CREATE TABLE relations (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	symmetric BOOLEAN NOT NULL, 
	head_types TEXT NOT NULL, 
	tail_types TEXT NOT NULL, 
	aliases TEXT NOT NULL, 
	former_names TEXT NOT NULL, 
	state TEXT NOT NULL, 
	offered_after INTEGER NOT NULL, 
	redefined_after INTEGER NOT NULL, 
	merged_into TEXT, 
	created_by INTEGER, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_relations_created_by FOREIGN KEY(created_by) REFERENCES users (id), 
	CONSTRAINT fk_relations_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT uq_relations_project_id_name UNIQUE (project_id, name)
);
INSERT INTO "relations" VALUES(1,1,'founded by','the organization was started by the person',0,'[]','[]','[]','[]','offered',0,0,NULL,NULL,'2027-01-04 21:33:11.888054');
INSERT INTO "relations" VALUES(2,1,'born in','the person was born in the place',0,'[]','[]','[]','[]','offered',0,0,NULL,NULL,'2027-01-04 21:33:11.889090');
INSERT INTO "relations" VALUES(3,1,'headquartered in','the organization has its head office in the place',0,'[]','[]','[]','[]','offered',0,0,NULL,NULL,'2027-01-04 21:33:11.889846');
INSERT INTO "relations" VALUES(4,1,'created','the person wrote, composed, painted, designed or invented the work or product',0,'[]','[]','[]','[]','offered',0,0,NULL,NULL,'2027-01-04 21:33:11.890553');
INSERT INTO "relations" VALUES(5,1,'acquired','the first organization bought or took over the second organization',0,'[]','[]','[]','[]','offered',0,0,NULL,NULL,'2027-01-04 21:33:11.891262');
INSERT INTO "relations" VALUES(6,1,'married to','the two people are or were married to each other',1,'[]','[]','[]','[]','offered',0,0,NULL,NULL,'2027-01-04 21:33:11.896043');
INSERT INTO "relations" VALUES(7,1,'died in','',0,'[]','[]','[]','[]','offered',0,0,NULL,NULL,'2027-01-04 21:33:11.913320');
INSERT INTO "relations" VALUES(8,1,'makes','',0,'[]','[]','[]','[]','offered',0,0,NULL,NULL,'2027-01-04 21:33:11.914045');
CREATE TABLE revisions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	passage_id INTEGER NOT NULL, 
	digest BLOB NOT NULL, 
	numbers TEXT NOT NULL, 
	CONSTRAINT fk_revisions_passage_id FOREIGN KEY(passage_id) REFERENCES passages (id), 
	CONSTRAINT fk_revisions_project_id FOREIGN KEY(project_id) REFERENCES projects (id)
);
INSERT INTO "revisions" VALUES(1,1,6,X'AF11C00A4504275E873F55860EE679B8','[0,1,2,3]');
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	"trigger" TEXT NOT NULL, 
	state TEXT NOT NULL, 
	progress FLOAT NOT NULL, 
	message TEXT NOT NULL, 
	losses TEXT NOT NULL, 
	log TEXT NOT NULL, 
	result TEXT, 
	last_label_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	started_at DATETIME, 
	finished_at DATETIME, 
	CONSTRAINT fk_runs_project_id FOREIGN KEY(project_id) REFERENCES projects (id)
);
CREATE TABLE schedules (
	project_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	amount INTEGER NOT NULL, 
	timezone TEXT NOT NULL, 
	due_at DATETIME, 
	CONSTRAINT pk_schedules PRIMARY KEY (project_id), 
	CONSTRAINT fk_schedules_project_id FOREIGN KEY(project_id) REFERENCES projects (id)
);
INSERT INTO "schedules" VALUES(1,'labels',50,'Etc/UTC',NULL);
CREATE TABLE users (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	password_hash TEXT, 
	active BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_users_name UNIQUE (name)
);
INSERT INTO "users" VALUES(1,'ann','$argon2id$v=19$m=65536,t=3,p=4$M37q5fAg96gQbf7knCqh6g$Vq2pTfY98qfODCMJJYM2Lj/CZWWUm0iwRHJrmPmdoRI',1,'2027-01-04 21:33:11.938392');
INSERT INTO "users" VALUES(2,'bo',NULL,1,'2027-01-04 21:33:11.944879');
INSERT INTO "users" VALUES(3,'rae',NULL,1,'2027-01-04 21:33:11.948718');
INSERT INTO "users" VALUES(4,'ada',NULL,1,'2027-01-04 21:33:11.952717');
CREATE INDEX ix_grants_user_id ON grants (user_id);
CREATE INDEX ix_passages_project_id ON passages (project_id, id);
CREATE INDEX ix_passages_raw ON passages (project_id) WHERE entities IS NULL;
CREATE INDEX ix_runs_project_id ON runs (project_id);
CREATE INDEX ix_runs_state ON runs (state);
CREATE INDEX ix_edits_project_id ON edits (project_id, id);
CREATE INDEX ix_revisions_digest ON revisions (project_id, digest);
CREATE INDEX ix_pairs_project_id ON pairs (project_id, id);
CREATE INDEX ix_pairs_waiting ON pairs (project_id, waiting) WHERE waiting IS NOT NULL;
CREATE INDEX ix_labels_by_user ON labels (user_id, project_id, current) WHERE user_id IS NOT NULL;
CREATE INDEX ix_labels_pair_id ON labels (pair_id);
CREATE INDEX ix_labels_project_id ON labels (project_id, id);
CREATE INDEX ix_leases_holder ON leases (project_id, user_id, screen);
CREATE INDEX ix_queue_order ON queue (project_id, rank);
CREATE INDEX ix_choices_relation_id ON choices (relation_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('projects',1);
INSERT INTO "sqlite_sequence" VALUES('relations',8);
INSERT INTO "sqlite_sequence" VALUES('passages',6);
INSERT INTO "sqlite_sequence" VALUES('pairs',18);
INSERT INTO "sqlite_sequence" VALUES('labels',10);
INSERT INTO "sqlite_sequence" VALUES('users',4);
INSERT INTO "sqlite_sequence" VALUES('grants',4);
INSERT INTO "sqlite_sequence" VALUES('edits',1);
INSERT INTO "sqlite_sequence" VALUES('revisions',1);
COMMIT;
